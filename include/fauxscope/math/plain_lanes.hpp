#pragma once

#include <cstdint>

#include <fauxscope/core/config.hpp>

#ifdef FAUXSCOPE_PLAIN_LANES
FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// An array with the operators of GCC's vector extensions, for compilers that lack them.
template <class T, int count>
struct PlainLanes {
    using Mask = PlainLanes<std::int32_t, count>;

    T lane[count];

    T& operator[](int i) { return lane[i]; }
    const T& operator[](int i) const { return lane[i]; }

    template <class Make>
    static PlainLanes each(const Make& make) {
        PlainLanes v{};
        for (int i = 0; i < count; ++i) v[i] = static_cast<T>(make(i));
        return v;
    }
    template <class From>
    static PlainLanes converted(const From& from) {
        return each([&](int i) { return from[i]; });
    }
    static PlainLanes of(T value) {
        return each([&](int) { return value; });
    }
    PlainLanes operator-() const {
        return each([&](int i) { return -lane[i]; });
    }
    PlainLanes operator~() const {
        return each([&](int i) { return ~lane[i]; });
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FAUXSCOPE_LANE_OPERATOR(op, Result, sign)                              \
    friend Result operator op(const PlainLanes& a, const PlainLanes& b) {      \
        return Result::each([&](int i) { return sign(a[i] op b[i]); });        \
    }                                                                          \
    friend Result operator op(const PlainLanes& a, T b) { return a op of(b); } \
    friend Result operator op(T a, const PlainLanes& b) { return of(a) op b; }
#define FAUXSCOPE_LANE_ARITHMETIC(op)             \
    FAUXSCOPE_LANE_OPERATOR(op, PlainLanes, +)    \
    template <class B>                            \
    PlainLanes& operator op##=(const B & other) { \
        return *this = *this op other;            \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    FAUXSCOPE_LANE_ARITHMETIC(+)
    FAUXSCOPE_LANE_ARITHMETIC(-)
    FAUXSCOPE_LANE_ARITHMETIC(*)
    FAUXSCOPE_LANE_ARITHMETIC(/)
    FAUXSCOPE_LANE_ARITHMETIC(&)
    FAUXSCOPE_LANE_ARITHMETIC(|)
    FAUXSCOPE_LANE_ARITHMETIC(^)
    FAUXSCOPE_LANE_ARITHMETIC(<<)
    FAUXSCOPE_LANE_ARITHMETIC(>>)
    FAUXSCOPE_LANE_OPERATOR(<, Mask, -)
    FAUXSCOPE_LANE_OPERATOR(<=, Mask, -)
    FAUXSCOPE_LANE_OPERATOR(>, Mask, -)
    FAUXSCOPE_LANE_OPERATOR(>=, Mask, -)
    FAUXSCOPE_LANE_OPERATOR(==, Mask, -)
    FAUXSCOPE_LANE_OPERATOR(!=, Mask, -)
#undef FAUXSCOPE_LANE_ARITHMETIC
#undef FAUXSCOPE_LANE_OPERATOR
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
#endif
