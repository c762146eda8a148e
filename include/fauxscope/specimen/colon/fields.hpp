#pragma once

#include <vector>

#include <fauxscope/math/noise.hpp>
#include <fauxscope/scene/scene.hpp>
#include <fauxscope/specimen/colon/plane.hpp>

FAUXSCOPE_EXACT_BEGIN
// Functions of position in a section: grids, noise and learned textures.
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

struct Pair {
    Floats first, second;
};

/// A convex part of the plane, as the stretch that it covers of each row.
class Stencil {
public:
    Stencil(const Bounds& bounds) : bounds_(bounds) {}
    /// What is within `margin_um` of all of a territory's sides.
    FAUXSCOPE_LAZY Stencil(const Territory& territory, float margin_um)
        : bounds_(widened(territory.bounds(), margin_um)) {
        const Territory::Sides sides = territory.sides();
        for (int i = 0; i < sides.count; ++i)
            add_side(sides.origin, sides.normals[i], sides.offsets[i] + margin_um);
    }

    /// An octagon round `oval`, once that is scaled and then widened by `margin_um`.
    FAUXSCOPE_LAZY Stencil(const Oval& oval, float scale, float margin_um)
        : bounds_(widened(oval.bounds(scale), margin_um)) {
        const Point side = oval.axis.across(),
                    first = (side + oval.axis * (oval.b / oval.a)).unit(),
                    second = (side - oval.axis * (oval.b / oval.a)).unit();
        for (const Point& normal : {first, second}) {
            const float reach = oval.reach(normal) * scale + margin_um;
            add_side(oval.centre, normal, reach);
            add_side(oval.centre, normal * -1, reach);
        }
    }

    const Bounds& bounds() const { return bounds_; }
    FAUXSCOPE_INLINE Interval row(float y_um) const {
        Interval span{bounds_.low.x, bounds_.high.x};
        for (const Slant& side : std::span(slants_).first(count_)) {
            const double x = side.x + side.slope * (y_um - side.y);
            if (side.left)
                span.low = std::max(span.low, x);
            else
                span.high = std::min(span.high, x);
        }
        return span;
    }

private:
    struct Slant {
        float slope, y, x;
        bool left;
    };

    /// Keeps what is at most `offset` behind `origin` along `normal`.
    void add_side(const Point& origin, const Point& normal, float offset) {
        if (std::abs(normal.x) < 0.05f) return;
        slants_[count_++] = {-normal.y / normal.x, origin.y, origin.x - offset / normal.x,
                             normal.x > 0};
    }

    Bounds bounds_;
    std::array<Slant, Territory::most_corners> slants_{};
    std::size_t count_ = 0;
};

/// Calls `visit(places, row, column, count)` for each vector of the points of `patch` that lie in
/// `stencil`. The row and column count from the patch's corner; `count` lanes, or all, are real.
template <class Visit>
FAUXSCOPE_INLINE void for_each_run(const Patch& patch, const Stencil& stencil, const Visit& visit) {
    const Lattice& lattice = patch.lattice;
    const Box rows = lattice.points_in(stencil.bounds()), &box = patch.box;
    const auto step = static_cast<float>(lattice.step_um.x),
               origin = static_cast<float>(lattice.origin_um.x);
    const double per_um = 1 / lattice.step_um.x;
    const auto column = [&](double x_um) {
        return static_cast<Index>(
            std::ceil(std::clamp<double>((x_um - origin) * per_um, box.begin.x, box.end.x)));
    };
    for (Index y = std::max(rows.begin.y, box.begin.y); y < std::min(rows.end.y, box.end.y); ++y) {
        const auto y_um = static_cast<float>(lattice.position_um({0, y, 0}).y);
        const Interval span = stencil.row(y_um);
        for (Index x = column(span.low), end = column(span.high); x < end; x += simd::lanes)
            visit(Places{simd::splat(y_um), counting_from(x) * step + origin}, y - box.begin.y,
                  x - box.begin.x, end - x);
    }
}

/// Two smooth functions, held at the nodes of a square grid and linear between them. Past the grid
/// they keep the values at its edge.
class PairGrid {
public:
    PairGrid() = default;
    PairGrid(const Bounds& bounds, float step_um)
        : origin_{static_cast<float>(bounds.low.y), static_cast<float>(bounds.low.x)},
          step_um_(step_um),
          nodes_({1, static_cast<Index>((bounds.high.y - bounds.low.y) / step_um) + 2,
                  static_cast<Index>((bounds.high.x - bounds.low.x) / step_um) + 2}) {}

    using Node = std::array<float, 2>;

    Patch patch() const { return {{{1, step_um_, step_um_}, {0, origin_.y, origin_.x}}, box()}; }
    Box box() const { return nodes_.box(); }
    float step_um() const { return step_um_; }
    Point position(const Index3& node) const {
        return origin_ + Point{static_cast<float>(node.y), static_cast<float>(node.x)} * step_um_;
    }
    Node& operator[](const Index3& node) { return nodes_[node]; }
    const Node& operator[](const Index3& node) const { return nodes_[node]; }

    /// Sets the nodes to `formula(places)`.
    template <class Formula>
    void fill(const Formula& formula) {
        const Patch all = patch();
        for_each_run(all, widened(all.lattice.bounds_um(all.box), 1),
                     [&](const Places& at, Index row, Index column, Index count) {
                         const Pair values = formula(at);
                         for (int i = 0; i < std::min<Index>(count, simd::lanes); ++i)
                             nodes_(0, row, column + i) = {values.first[i], values.second[i]};
                     });
    }

    /// At places along one row, from left to right. They span few nodes, so walking those is
    /// quicker than a gather.
    [[gnu::noinline]] Pair along_row(const Places& at) const {
        const Between rows = rows_at(at.y[0]);
        const Floats x = simd::clamp((at.x - origin_.x) * (1 / step_um_), 0, last(2));
        const auto first = static_cast<int>(x[0]), end = static_cast<int>(x[simd::lanes - 1]) + 1;
        Pair values{};
        Node left = rows(first);
        for (int column = first; column < end; ++column) {
            const Node right = rows(column + 1);
            const Floats share = x - static_cast<float>(column);
            values = {
                simd::select(share >= 0.0f, left[0] + share * (right[0] - left[0]), values.first),
                simd::select(share >= 0.0f, left[1] + share * (right[1] - left[1]), values.second)};
            left = right;
        }
        return values;
    }

    Node operator()(const Point& at) const {
        const Between rows = rows_at(at.y);
        const float x = std::clamp((at.x - origin_.x) * (1 / step_um_), 0.0f, last(2));
        const auto column = static_cast<int>(x);
        return mix(rows(column), rows(column + 1), x - static_cast<float>(column));
    }

    /// The gradient of `weights[0] × first + weights[1] × second`.
    Point slope(const Point& at, const Node& weights) const {
        const auto rise = [&](const Point& step) {
            const Node ahead = (*this)(at + step), behind = (*this)(at - step);
            return (ahead[0] - behind[0]) * weights[0] + (ahead[1] - behind[1]) * weights[1];
        };
        return Point{rise({step_um_, 0}), rise({0, step_um_})} * (0.5f / step_um_);
    }

private:
    FAUXSCOPE_INLINE static Node mix(const Node& a, const Node& b, float share) {
        return {a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share};
    }
    struct Between {
        const Node *upper, *lower;
        float share;

        FAUXSCOPE_INLINE Node operator()(int column) const {
            return mix(upper[column], lower[column], share);
        }
    };

    /// Just short of the last node, so that there is always one more.
    float last(int axis) const { return static_cast<float>(nodes_.shape()[axis]) - 1.125f; }
    FAUXSCOPE_INLINE Between rows_at(float y_um) const {
        const float y = std::clamp((y_um - origin_.y) * (1 / step_um_), 0.0f, last(1));
        const auto row = static_cast<Index>(y);
        const Node* upper = nodes_.values().data() + row * nodes_.shape().x;
        return {upper, upper + nodes_.shape().x, y - static_cast<float>(row)};
    }

    Point origin_;
    float step_um_ = 1;
    Volume<Node> nodes_;
};

/// Noise of standard deviation 1 on a lattice of `across_um` in y by `along_um` in x. The lattice
/// is skewed so that its zeros do not line up.
FAUXSCOPE_INLINE Floats streaks(std::uint32_t key, const Floats& y, const Floats& x,
                                float across_um, float along_um) {
    const Floats v = y * (1 / across_um), u = x * (1 / along_um);
    return perlin_noise(key * 0x9e3779b9U, v * 0.88f + u * 0.47f + 0.37f,
                        u * 0.88f - v * 0.47f + static_cast<float>(key & 7U) * 0.125f);
}
/// The same in all directions. It is not inlined, to keep the many callers quick to compile.
[[gnu::noinline]] inline Floats grain(std::uint32_t key, const Places& at, float size_um) {
    return streaks(key, at.y, at.x, size_um, size_um);
}
inline float grain(std::uint32_t key, const Point& at, float size_um) {
    return grain(key, Places::all(at), size_um)[0];
}

/// Lays a pattern that runs along x onto a field of directions. The pattern is read in the two
/// nearest of 12 fixed directions and blended, so it bends without being stretched.
class Steering {
public:
    /// `flow` is the cosine and sine of twice the direction's angle, at any length.
    FAUXSCOPE_INLINE Steering(const Places& at, const Pair& flow) {
        // The way round a square standing on its corner stands in for the angle.
        const Floats cosine = flow.first / (simd::abs(flow.first) + simd::abs(flow.second) + 1e-9f);
        const Floats turn = simd::select(flow.second < 0.0f, 3.0f + cosine, 1.0f - cosine) * 3.0f;
        const Floats sector = simd::floor(turn), share = smooth_edge((turn - sector) * 3.0f - 1.5f);
        const Floats scale = 1.0f / Places{share, 1.0f - share}.length();
        weights_ = {(1.0f - share) * scale, share * scale};
        for (int i = 0; i < 2; ++i) {
            const Floats next = sector + static_cast<float>(i);
            const Floats number = simd::select(next > 11.5f, next - 12.0f, next);
            const Floats sin = simd::sin_turns(number * (1.0f / 24)),
                         cos = simd::sin_turns(number * (1.0f / 24) + 0.25f);
            places_[i] = {at.y * cos - at.x * sin + number * 61.0f, at.x * cos + at.y * sin};
        }
    }

    /// `pattern(places)` has a mean of 0, and keeps its variance.
    template <class Pattern>
    FAUXSCOPE_INLINE Floats operator()(const Pattern& pattern) const {
        return pattern(places_[0]) * weights_[0] + pattern(places_[1]) * weights_[1];
    }
    FAUXSCOPE_INLINE Floats fibres(std::uint32_t key, float across_um, float along_um) const {
        return streaks(key, places_[0].y, places_[0].x, across_um, along_um) * weights_[0] +
               streaks(key, places_[1].y, places_[1].x, across_um, along_um) * weights_[1];
    }

private:
    std::array<Places, 2> places_;
    std::array<Floats, 2> weights_;
};

/// A learned picture that repeats without a seam: haematoxylin, then eosin. It borrows the image.
class Swatch {
public:
    Swatch() = default;
    FAUXSCOPE_LAZY Swatch(const Asset& learned, const std::string& name)
        : image_(&learned.image(name)) {
        const ImageInfo& info = image_->info();
        const auto wild = [](float value) { return !(std::abs(value) < 1e3f); };
        if (info.channels != 2 || info.shape.y < 2 || info.shape.x < 2 || info.size() > 1 << 22 ||
            !(info.spacing_um.x >= 1e-3) ||
            std::any_of(image_->values().begin(), image_->values().end(), wild))
            throw FileError(concat("The texture '", name, "' in the learned file ", learned.path,
                                   " is damaged. Run learn again."));
        for (int stain = 0; stain < 2; ++stain) {
            double sum = 0;
            for (const float value :
                 image_->values().subspan(stain * info.shape.product(), info.shape.product()))
                sum += value;
            means_[stain] = static_cast<float>(sum / info.shape.product());
        }
    }

    explicit operator bool() const { return image_ != nullptr; }
    float mean(int stain) const { return means_[stain]; }

    double pixel_um() const { return image_->info().spacing_um.x; }

    /// For samples `step_um` apart. Unless they are finer than its own, it gives the nearest pixel,
    /// since interpolation would smooth the grain.
    Floats operator()(int stain, const Places& at, float step_um) const {
        const auto width = static_cast<int>(image_->shape().x);
        const Taps y = taps(at.y, static_cast<int>(image_->shape().y)), x = taps(at.x, width);
        const float* values = image_->view(0, stain).data();
        if (step_um > 0.7 * pixel_um()) return simd::gather(values, y.low * width + x.low);
        const auto row = [&](const simd::Ints& start) {
            const Floats left = simd::gather(values, start + x.low);
            return left + (simd::gather(values, start + x.high) - left) * x.share;
        };
        const Floats upper = row(y.low * width);
        return upper + (row(y.high * width) - upper) * y.share;
    }

private:
    struct Taps {
        simd::Ints low, high;
        Floats share;
    };

    Taps taps(const Floats& um, int size) const {
        const auto period = static_cast<float>(size);
        const Floats turns = um * static_cast<float>(1 / (pixel_um() * size));
        const Floats index = simd::clamp((turns - simd::floor(turns)) * period, 0, period - 1e-2f);
        const auto low = simd::convert<simd::Ints>(index);
        return {low, simd::select(low + 1 >= size, simd::Ints{}, low + 1),
                index - simd::convert<Floats>(low)};
    }

    const Image<float>* image_ = nullptr;
    std::array<float, 2> means_{};
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
