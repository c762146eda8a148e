#include <complex>
#include <numbers>

#include <doctest/doctest.h>
#include <fauxscope/optics/diffraction.hpp>
#include <fauxscope/optics/widths.hpp>

#include "support/ball_scene.hpp"

namespace fauxscope::diffraction_test {

using doctest::Approx;
using std::numbers::pi;

Optics oil(bool vectorial, Modality modality = Modality::widefield) {
    return {{modality}, {1.4, 1.515}, {.excitation_um = 0.488, .emission_um = 0.52}, vectorial};
}

Vec3 widths_nm(const Optics& optics) {
    const Vec3 step{0.01, 0.004, 0.004};
    return Vec3{fwhm_um(diffraction_psf(optics, step, {150, 0, 0}), step).z, 0,
                fwhm_um(diffraction_psf(optics, step, {0, 0, 100}), step).x} *
           1000;
}

/// The largest difference between two PSFs that are scaled to one sum, as a share of the peak.
double mismatch(const Volume<float>& a, const Volume<float>& b) {
    const double scale = testing::total(a.values()) / testing::total(b.values());
    double worst = 0;
    for_each_voxel(
        a.box(), [&](const Index3& p) { worst = std::max(worst, std::abs(a[p] - b[p] * scale)); });
    return worst / *std::max_element(a.values().begin(), a.values().end());
}

/// The Debye integral summed over the pupil for each dipole and polarisation, at matched indices.
double debye_intensity(const Optics& optics, const Vec3& at_um) {
    const double k = 2 * pi / optics.channel.emission_um, n = optics.objective.immersion_index;
    const AberrationParams& z = optics.objective.aberrations;
    std::complex<double> fields[6];
    for_each_voxel({{}, {1, 60, 40}}, [&](const Index3& p) {
        const double rho = (p.y + 0.5) / 60, angle = 2 * pi * p.x / 40;
        const double sine = rho * optics.objective.na / n, cosine = std::sqrt(1 - sine * sine);
        const double c = std::cos(angle), s = std::sin(angle);
        const double path =
            z.astigmatism_um * std::sqrt(6.0) * rho * rho * std::cos(2 * angle) +
            z.coma_y_um * std::sqrt(8.0) * (3 * rho * rho * rho - 2 * rho) * s +
            z.trefoil_x_um * std::sqrt(8.0) * rho * rho * rho * std::cos(3 * angle) -
            n * (at_um.z * cosine + sine * (at_um.x * c + at_um.y * s));
        const double parts[] = {cosine * c, cosine * s, sine,
                                -s,         c,          0};  // Radial, then tangential.
        for (int i = 0; i < 3; ++i) {
            const auto wave = std::polar(rho / std::sqrt(cosine), k * path);
            fields[i] += wave * (parts[i] * c - parts[3 + i] * s);
            fields[3 + i] += wave * (parts[i] * s + parts[3 + i] * c);
        }
    });
    double sum = 0;
    for (const auto& field : fields) sum += std::norm(field);
    return sum;
}

TEST_CASE("diffraction PSFs have the widths that direct quadrature gives") {
    const Vec3 scalar = widths_nm(oil(false)), vectorial = widths_nm(oil(true));
    CHECK(scalar.x == Approx(191.1).epsilon(0.004));
    CHECK(scalar.z == Approx(512.1).epsilon(0.002));
    CHECK(vectorial.x == Approx(209.6).epsilon(0.004));
    CHECK(vectorial.z == Approx(507.2).epsilon(0.002));
}

TEST_CASE("water under an oil objective shifts and dims the focus, and the PSF stays centred") {
    Optics optics = oil(false);
    optics.microscope.specimen_index = 1.33;
    optics.microscope.depth_um = 5;
    const Focus focus = find_focus(optics);
    CHECK(focus.shift_um == Approx(-6.29).epsilon(0.002));
    CHECK(focus.strehl == Approx(0.458).epsilon(0.003));
    const Volume<float> axis = diffraction_psf(optics, {0.05, 0.05, 0.05}, {40, 0, 0});
    CHECK(std::abs(std::max_element(axis.values().begin(), axis.values().end()) -
                   axis.values().begin() - 40) <= 1);
    optics.microscope.objective_at = StackEnd::last_plane;
    CHECK(diffraction_psf(optics, {0.05, 0.05, 0.05}, {40, 0, 0})(20, 0, 0) ==
          Approx(axis(60, 0, 0)));
    CHECK(depths_needed(optics, 20) > 2);
    CHECK(depths_needed(oil(true), 200) == 1);
}

TEST_CASE("a wrong coverslip or immersion aberrates as the same layer of specimen would") {
    Optics glass{.objective = {1.1, 1.33}, .vectorial = false}, deep = glass, wrong = glass;
    glass.microscope.coverslip_um = 180;
    deep.microscope.specimen_index = wrong.objective.immersion_index = 1.515;
    deep.microscope.depth_um = wrong.objective.working_distance_um = 10;
    wrong.objective.design_index = 1.33;
    CHECK(find_focus(glass).strehl < 0.9);
    CHECK(find_focus(glass).strehl == Approx(find_focus(deep).strehl).epsilon(1e-3));
    CHECK(find_focus(wrong).strehl < 0.9);
}

TEST_CASE("Zernike aberrations match a sum over the pupil, and Maréchal's Strehl ratio") {
    Optics optics = oil(true);
    optics.objective.aberrations = {
        .astigmatism_um = 0.05, .coma_y_um = 0.04, .trefoil_x_um = -0.03};
    const Vec3 step{0.25, 0.1, 0.1};
    const Volume<float> psf = diffraction_psf(optics, step, {1, 5, 5});
    Volume<float> twin(psf.shape());
    double moment = 0;
    for_each_voxel(psf.box(), [&](const Index3& p) {
        twin[p] =
            static_cast<float>(debye_intensity(optics, (p - Index3{1, 5, 5}).as<double>() * step));
        moment += psf[p] * (p.y - 5);
    });
    CHECK(mismatch(psf, twin) < 0.01);
    CHECK(moment > 0.1);
    optics = {.objective = {.na = 0.3, .aberrations = {0.02}}, .vectorial = false};
    CHECK(find_focus(optics).strehl ==
          Approx(std::exp(-std::pow(2 * pi * 0.02 / 0.461, 2))).epsilon(0.002));
}

TEST_CASE("a confocal PSF is the laser's times the light that gets through the pinhole") {
    for (const double coma_um : {0.0, 0.05}) {
        Optics optics = oil(true), laser = optics;
        optics.objective.aberrations.coma_x_um = coma_um;
        laser.objective = optics.objective;
        laser.channel.emission_um = 0.488;
        const Vec3 step{0.2, 0.02, 0.02};
        const Volume<float> emitted = diffraction_psf(optics, step, {2, 40, 40});
        Volume<float> twin = diffraction_psf(laser, step, {2, 15, 15});
        const double radius = 0.61 * 0.52 / 1.4 / 0.02;
        for_each_voxel(twin.box(), [&](const Index3& p) {
            double passed = 0;
            for_each_voxel({{0, -13, -13}, {1, 14, 14}}, [&](const Index3& q) {
                passed += emitted[p + q + Index3{0, 25, 25}] *
                          std::clamp(radius + 0.5 - length(q.as<double>()), 0.0, 1.0);
            });
            twin[p] *= static_cast<float>(passed);
        });
        optics.microscope.modality = Modality::confocal;
        CHECK(mismatch(diffraction_psf(optics, step, {2, 15, 15}), twin) < 0.01);
    }
}

TEST_CASE("in each modality the Gaussian is about as wide as the diffraction PSF") {
    for (const Modality modality : {Modality::widefield, Modality::confocal, Modality::two_photon,
                                    Modality::light_sheet, Modality::tirf}) {
        Optics optics = oil(false, modality);
        optics.microscope.sheet_um = 0.5;
        optics.microscope.pinhole_au = 0.3;
        const Vec3 gaussian =
            diffraction_sigma_um(optics.microscope, optics.objective, optics.channel) * 2355;
        CHECK(widths_nm(optics).x == Approx(gaussian.x).epsilon(0.05));
        CHECK(widths_nm(optics).z == Approx(gaussian.z).epsilon(0.05));
    }
}

TEST_CASE("kernels sum to 1 and are centred, on any voxels") {
    for (const Modality modality :
         {Modality::widefield, Modality::confocal, Modality::two_photon, Modality::light_sheet}) {
        for (const Vec3& step : {Vec3{0, 0.03, 0.03}, Vec3{0.3, 0.15, 0.2}, Vec3{50, 20, 20}}) {
            const Volume<float> kernel = diffraction_kernel(oil(true, modality), step);
            CHECK(testing::total(kernel.values()) == Approx(1));
            CHECK(kernel[kernel.shape() / Index3::all(2)] ==
                  *std::max_element(kernel.values().begin(), kernel.values().end()));
        }
    }
}

TEST_CASE("impossible optics are refused with the reason") {
    const auto refused = [](const Optics& optics, const char* reason) {
        CHECK_THROWS_WITH_AS(diffraction_kernel(optics, {0.2, 0.1, 0.1}), doctest::Contains(reason),
                             InputError);
    };
    refused({.objective = {1.4, 1.33}}, "immersion index");
    refused({.objective = {1.6, 1.78}}, "cross the glass");
    refused({.objective = {1.4, 1.515, 1.33}}, "design_index");
    refused({.microscope = {.specimen_index = 0.5}}, "vacuum");
    refused({{Modality::tirf}, {1.2, 1.33}}, "total reflection");
    refused({{Modality::confocal}, {}, {.excitation_um = 0.8}}, "one photon");
    refused({{Modality::two_photon}, {}, {.excitation_um = 1.3}}, "too little energy");
    refused({{.modality = Modality::light_sheet, .sheet_um = 0.2}, {}, {.excitation_um = 0.64}},
            "half its wavelength");
    refused({.objective = {.aberrations = {.trefoil_x_um = 0.5}}}, "as strong");
    CHECK_THROWS_WITH_AS(diffraction_kernel({.objective = {.aberrations = {.coma_x_um = 0.2}}},
                                            {0.2, 0.1, 0.1}, {200, 9, 9}),
                         doctest::Contains("times the work"), LimitError);
}

}  // namespace fauxscope::diffraction_test
