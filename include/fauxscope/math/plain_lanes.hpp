#pragma once

#include <cstdint>
#include <type_traits>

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
    static PlainLanes of(const PlainLanes& v) { return v; }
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
#define FAUXSCOPE_LANE_OPERATOR(op, Result, sign)                          \
    template <class B>                                                     \
    Result operator op(const B& other) const {                             \
        const PlainLanes b = of(other);                                    \
        return Result::each([&](int i) { return sign(lane[i] op b[i]); }); \
    }                                                                      \
    template <class A>                                                     \
        requires std::is_arithmetic_v<A>                                   \
    friend Result operator op(A a, const PlainLanes& b) {                  \
        return of(a) op b;                                                 \
    }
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
