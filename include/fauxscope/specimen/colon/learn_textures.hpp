#pragma once

#include <vector>

#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/imgproc/texture_synthesis.hpp>
#include <fauxscope/specimen/colon/learn_stains.hpp>
#include <fauxscope/specimen/colon/plane.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

/// Pieces of tiles, one under the other, from which a texture is grown.
class Scraps {
public:
    static constexpr Index width = 48;

    Index usable() const { return static_cast<Index>(stains_[0].weight); }

    /// Adds a piece of `rows` rows. `pixel(y, x, stains)` fills in a pixel, or returns false.
    template <class Pixel>
    void add(Index rows, const Pixel& pixel) {
        Piece piece{std::ssize(usable_)};
        for (Index y = 0; y < rows + 2; ++y) {
            for (Index x = 0; x < width; ++x) {
                std::array<float, 2> stains{};
                const bool known = y < rows && pixel(y, x, stains);
                usable_.push_back(known ? 1 : 0);
                for (int i = 0; i < 2; ++i) {
                    planes_[i].push_back(stains[i]);
                    for (Spread* mean : {&piece.stains[i], &stains_[i]})
                        mean->add(stains[i], known ? 1 : 0);
                }
            }
        }
        piece.end = std::ssize(usable_);
        pieces_.push_back(piece);
    }

    /// Pieces are first brought most of the way to one mean colour, or they would make a patchwork.
    FAUXSCOPE_LAZY Image<float> grown(Index side, double pixel_um, std::string_view name) const {
        const Index rows = std::ssize(usable_) / width;
        std::vector<float> both = planes_[0];
        both.insert(both.end(), planes_[1].begin(), planes_[1].end());
        for (const Piece& piece : pieces_)
            for (int i = 0; i < 2; ++i)
                for (Index k = piece.begin; k < piece.end; ++k)
                    both[i * rows * width + k] +=
                        static_cast<float>(0.65 * (stains_[i].mean() - piece.stains[i].mean()));
        const Volume<float> picture =
            synthesize_texture({both.data(), {2, rows, width}}, {usable_.data(), {1, rows, width}},
                               side, Stream(Seed{}, name));
        Image<float> image(ImageInfo{
            .channels = 2, .shape = {1, side, side}, .spacing_um = {0, pixel_um, pixel_um}});
        std::copy(picture.values().begin(), picture.values().end(), image.values().begin());
        return image;
    }

private:
    struct Piece {
        Index begin = 0, end = 0;
        std::array<Spread, 2> stains{};
    };

    std::array<std::vector<float>, 2> planes_;
    std::vector<std::uint8_t> usable_;
    std::vector<Piece> pieces_;
    std::array<Spread, 2> stains_{};
};

/// The direction in which the stains change least round `centre`, from its structure tensor.
FAUXSCOPE_LAZY Point fibre_direction(const Tile& tile, const Index3& centre) {
    const auto at = [&](Index y, Index x) { return tile.stains(0, y, x) + tile.stains(1, y, x); };
    double cosine = 0, sine = 0;
    for_each_voxel(Box{centre, centre + Index3::all(1)}.grown({0, 20, 20}) &
                       tile.objects.ids.box().grown({0, -1, -1}),
                   [&](const Index3& p) {
                       const double dy = at(p.y + 1, p.x) - at(p.y - 1, p.x),
                                    dx = at(p.y, p.x + 1) - at(p.y, p.x - 1);
                       cosine += dy * dy - dx * dx;
                       sine -= 2 * dy * dx;
                   });
    return Point::towards(math::atan2(sine, cosine) / 2);
}

/// Adds the square round `centre` whose rows run along `direction`, where `mask` is set.
FAUXSCOPE_LAZY void add_scrap(Scraps& scraps, const Tile& tile, View<const std::uint8_t> mask,
                              const Index3& centre, const Point& direction) {
    scraps.add(Scraps::width, [&](Index y, Index x, std::array<float, 2>& stains) {
        const Point offset =
            Point{y - Scraps::width / 2.0f, x - Scraps::width / 2.0f}.turned(direction);
        const Index3 p = centre + Vec3{0, std::round(offset.y), std::round(offset.x)}.as<Index>();
        if (!mask.box().contains(p) || mask[p] == 0) return false;
        const Vec3 at = centre.as<double>() + Vec3{0, offset.y, offset.x};
        stains = {interpolate(tile.stains, at) / tile.basophilia,
                  interpolate(tile.stains, at + Vec3{1, 0, 0})};
        return true;
    });
}

/// Adds at most `most` squares, evenly spread over `mask`, each turned so that its fibres run along
/// the rows.
FAUXSCOPE_LAZY void add_aligned_scraps(Scraps& scraps, const Tile& tile,
                                       View<const std::uint8_t> mask, Index most) {
    std::vector<Index3> centres;
    for_each_voxel(mask.box(), [&](const Index3& p) {
        if (mask[p] != 0 && p.y % 24 == 12 && p.x % 24 == 12) centres.push_back(p);
    });
    for (const Index i : evenly_chosen(std::ssize(centres), most))
        add_scrap(scraps, tile, mask, centres[i], fibre_direction(tile, centres[i]));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
