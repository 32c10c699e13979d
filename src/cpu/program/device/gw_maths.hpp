// Device maths, on the C library's. The fast intrinsics are as exact as the ordinary functions.

namespace __gw {
// An integer argument, or a mix of types, means double.
template <bool> struct only_if;
template <> struct only_if<true> {
  using type = double;
};
template <class... T> using for_numbers = typename only_if<(is_number<T> && ...)>::type;
} // namespace __gw

// name(float), namef(float) and name(double). `single` and `twice` are the two results.
#define GW_MATH1(name, single, twice)                                                              \
  inline float name##f(float x) {                                                                  \
    return single;                                                                                 \
  }                                                                                                \
  inline float name(float x) {                                                                     \
    return name##f(x);                                                                             \
  }                                                                                                \
  inline double name(double x) {                                                                   \
    return twice;                                                                                  \
  }                                                                                                \
  template <class T> inline __gw::for_numbers<T> name(T x) {                                       \
    return name(double(x));                                                                        \
  }
#define GW_MATH2(name, single, twice)                                                              \
  inline float name##f(float x, float y) {                                                         \
    return single;                                                                                 \
  }                                                                                                \
  inline float name(float x, float y) {                                                            \
    return name##f(x, y);                                                                          \
  }                                                                                                \
  inline double name(double x, double y) {                                                         \
    return twice;                                                                                  \
  }                                                                                                \
  template <class T, class U> inline __gw::for_numbers<T, U> name(T x, U y) {                      \
    return name(double(x), double(y));                                                             \
  }
#define GW_LIBM1(name) GW_MATH1(name, __builtin_##name##f(x), __builtin_##name(x))
#define GW_LIBM2(name) GW_MATH2(name, __builtin_##name##f(x, y), __builtin_##name(x, y))
#define GW_VIA_DOUBLE(name, twice)                                                                 \
  inline double name(double x);                                                                    \
  GW_MATH1(name, float(name(double(x))), twice)

// clang-format off
GW_LIBM1(sqrt) GW_LIBM1(cbrt) GW_LIBM1(fabs) GW_LIBM1(exp) GW_LIBM1(exp2) GW_LIBM1(exp10)
GW_LIBM1(expm1) GW_LIBM1(log) GW_LIBM1(log2) GW_LIBM1(log10) GW_LIBM1(log1p) GW_LIBM1(logb)
GW_LIBM1(sin) GW_LIBM1(cos) GW_LIBM1(tan) GW_LIBM1(asin) GW_LIBM1(acos) GW_LIBM1(atan)
GW_LIBM1(sinh) GW_LIBM1(cosh) GW_LIBM1(tanh) GW_LIBM1(asinh) GW_LIBM1(acosh) GW_LIBM1(atanh)
GW_LIBM1(erf) GW_LIBM1(erfc) GW_LIBM1(tgamma) GW_LIBM1(floor) GW_LIBM1(ceil)
GW_LIBM1(trunc) GW_LIBM1(round) GW_LIBM1(rint) GW_LIBM1(nearbyint)
GW_LIBM2(pow) GW_LIBM2(atan2) GW_LIBM2(hypot) GW_LIBM2(fmod) GW_LIBM2(remainder) GW_LIBM2(fdim)
GW_LIBM2(copysign) GW_LIBM2(nextafter)
    // clang-format on

    extern "C" {
  double lgamma_r(double, int *sign) noexcept;
  double j0(double) noexcept, j1(double) noexcept, jn(int, double) noexcept;
  double y0(double) noexcept, y1(double) noexcept, yn(int, double) noexcept;
  float j0f(float) noexcept, j1f(float) noexcept, jnf(int, float) noexcept;
  float y0f(float) noexcept, y1f(float) noexcept, ynf(int, float) noexcept;
}

// Spelled out, since the C library's are calls that stop a loop from using vectors. Equal numbers
// differ at most in a zero's sign, and a GPU puts -0 below +0.
#define GW_EXTREME(T, Bits, beats, join)                                                           \
  x == y ? __builtin_bit_cast(T, __builtin_bit_cast(Bits, x) join __builtin_bit_cast(Bits, y))     \
  : x beats y || y != y ? x                                                                        \
                        : y
GW_MATH2(fmin, GW_EXTREME(float, int, <, |), GW_EXTREME(double, long, <, |))
GW_MATH2(fmax, GW_EXTREME(float, int, >, &), GW_EXTREME(double, long, >, &))
#undef GW_EXTREME
GW_MATH2(rhypot, 1 / hypot(x, y), 1 / hypot(x, y))
GW_MATH1(rsqrt, 1 / sqrt(x), 1 / sqrt(x))
GW_VIA_DOUBLE(lgamma, ({
                int sign;
                lgamma_r(x, &sign);
              })) // plain lgamma writes a global
GW_VIA_DOUBLE(rcbrt, 1 / cbrt(x))
GW_VIA_DOUBLE(normcdf, erfc(-x *M_SQRT1_2) / 2)

namespace __gw {

// sin(pi x + quarter_turns pi / 2), exact at the multiples of a half.
inline double sine_of_turns(double x, int quarter_turns) {
  double reduced = remainder(x, 2.0), nearest = rint(2 * reduced);
  if (reduced != reduced) return reduced;
  double angle = M_PI * (reduced - nearest / 2);
  int quadrant = int(nearest) + quarter_turns;
  double value = quadrant & 1 ? cos(angle) : sin(angle);
  return quadrant & 2 ? 0.0 - value : value;
}

// Newton's method on log erfc, which is concave, so it closes in from above. For 0 < x <= 1.
inline double invert_erfc(double x) {
  double root = sqrt(-log(x));
  for (int i = 0; i < 8 && erfc(root) > 0; i++)
    root += log(erfc(root) / x) * erfc(root) / exp(-root * root) / M_2_SQRTPI;
  return root;
}

inline double invert_small_erf(double x) {
  double root = x / M_2_SQRTPI;
  for (int i = 0; i < 5; i++) root -= (erf(root) - x) * exp(root * root) / M_2_SQRTPI;
  return root;
}

// exp(x^2) erfc(x); by its continued fraction where the factors would leave the range.
inline double scaled_erfc(double x) {
  if (x < 4) return exp(x * x) * erfc(x);
  double tail = x;
  for (int i = 40; i > 0; i--) tail = x + 0.5 * i / tail;
  return M_2_SQRTPI / 2 / tail;
}

} // namespace __gw

GW_VIA_DOUBLE(sinpi, __gw::sine_of_turns(x, 0))
GW_VIA_DOUBLE(cospi, __gw::sine_of_turns(x, 1))
GW_VIA_DOUBLE(erfcx, __gw::scaled_erfc(x))
GW_VIA_DOUBLE(erfcinv, x > 1.5   ? -__gw::invert_erfc(2 - x)
                       : x < 0.5 ? __gw::invert_erfc(x)
                                 : __gw::invert_small_erf(1 - x))
GW_VIA_DOUBLE(erfinv,
              fabs(x) <= 0.5 ? __gw::invert_small_erf(x) : copysign(erfcinv(1 - fabs(x)), x))
GW_VIA_DOUBLE(normcdfinv, -M_SQRT2 *erfcinv(2 * x))
#undef GW_VIA_DOUBLE
#undef GW_LIBM1
#undef GW_LIBM2
#undef GW_MATH1
#undef GW_MATH2

// Functions of other shapes, once for each precision; `f` is the C library's suffix.
#define GW_SHAPES(T, name_f, f)                                                                    \
  inline T fma##name_f(T x, T y, T z) {                                                            \
    return __builtin_fma##f(x, y, z);                                                              \
  }                                                                                                \
  inline T ldexp##name_f(T x, int power) {                                                         \
    return __builtin_ldexp##f(x, power);                                                           \
  }                                                                                                \
  inline T scalbn##name_f(T x, int power) {                                                        \
    return __builtin_scalbn##f(x, power);                                                          \
  }                                                                                                \
  inline T scalbln##name_f(T x, long power) {                                                      \
    return __builtin_scalbln##f(x, power);                                                         \
  }                                                                                                \
  inline T frexp##name_f(T x, int *power) {                                                        \
    return __builtin_frexp##f(x, power);                                                           \
  }                                                                                                \
  inline T modf##name_f(T x, T *whole) {                                                           \
    return __builtin_modf##f(x, whole);                                                            \
  }                                                                                                \
  inline T remquo##name_f(T x, T y, int *quotient) {                                               \
    return __builtin_remquo##f(x, y, quotient);                                                    \
  }                                                                                                \
  inline int ilogb##name_f(T x) {                                                                  \
    return __builtin_ilogb##f(x);                                                                  \
  }                                                                                                \
  inline long lrint##name_f(T x) {                                                                 \
    return __builtin_lrint##f(x);                                                                  \
  }                                                                                                \
  inline long lround##name_f(T x) {                                                                \
    return __builtin_lround##f(x);                                                                 \
  }                                                                                                \
  inline long long llrint##name_f(T x) {                                                           \
    return __builtin_llrint##f(x);                                                                 \
  }                                                                                                \
  inline long long llround##name_f(T x) {                                                          \
    return __builtin_llround##f(x);                                                                \
  }                                                                                                \
  inline void sincos##name_f(T x, T *sine, T *cosine) {                                            \
    *sine = sin(x), *cosine = cos(x);                                                              \
  }                                                                                                \
  inline void sincospi##name_f(T x, T *sine, T *cosine) {                                          \
    *sine = sinpi(x), *cosine = cospi(x);                                                          \
  }                                                                                                \
  inline T norm3d##name_f(T x, T y, T z) {                                                         \
    return hypot(hypot(x, y), z);                                                                  \
  }                                                                                                \
  inline T norm4d##name_f(T x, T y, T z, T w) {                                                    \
    return hypot(hypot(x, y), hypot(z, w));                                                        \
  }                                                                                                \
  inline T rnorm3d##name_f(T x, T y, T z) {                                                        \
    return 1 / norm3d##name_f(x, y, z);                                                            \
  }                                                                                                \
  inline T rnorm4d##name_f(T x, T y, T z, T w) {                                                   \
    return 1 / norm4d##name_f(x, y, z, w);                                                         \
  }
GW_SHAPES(double, , )
GW_SHAPES(float, , f)
GW_SHAPES(float, f, f)
#undef GW_SHAPES

template <class T, class U, class V> inline __gw::for_numbers<T, U, V> fma(T x, U y, V z) {
  return fma(double(x), double(y), double(z));
}
inline float pow(float x, int power) {
  return powf(x, float(power));
}
inline double nan(const char *) {
  return NAN;
}
inline float nanf(const char *) {
  return NAN;
}

#define GW_CLASSIFY(name)                                                                          \
  inline bool name(float x) {                                                                      \
    return __builtin_##name(x);                                                                    \
  }                                                                                                \
  inline bool name(double x) {                                                                     \
    return __builtin_##name(x);                                                                    \
  }
GW_CLASSIFY(isnan)
GW_CLASSIFY(isinf)
GW_CLASSIFY(isfinite)
GW_CLASSIFY(signbit)
#undef GW_CLASSIFY

inline int abs(int x) {
  return x < 0 ? 0U - x : x;
}
inline long abs(long x) {
  return x < 0 ? 0UL - x : x;
}
inline long long abs(long long x) {
  return abs(long(x));
}
inline float abs(float x) {
  return fabs(x);
}
inline double abs(double x) {
  return fabs(x);
}
inline long labs(long x) {
  return abs(x);
}
inline long long llabs(long long x) {
  return abs(x);
}

#define GW_EXTREMES(prefix, Result, T, U)                                                          \
  inline Result prefix##min(T x, U y) {                                                            \
    return (Result)x < (Result)y ? x : y;                                                          \
  }                                                                                                \
  inline Result prefix##max(T x, U y) {                                                            \
    return (Result)x > (Result)y ? x : y;                                                          \
  }
#define GW_INTEGER_EXTREMES(T)                                                                     \
  GW_EXTREMES(, T, T, T)                                                                           \
  GW_EXTREMES(, unsigned T, unsigned T, unsigned T)                                                \
  GW_EXTREMES(, unsigned T, T, unsigned T)                                                         \
  GW_EXTREMES(, unsigned T, unsigned T, T)
#define GW_REAL_EXTREMES(Result, T, U)                                                             \
  inline Result min(T x, U y) {                                                                    \
    return fmin(x, y);                                                                             \
  }                                                                                                \
  inline Result max(T x, U y) {                                                                    \
    return fmax(x, y);                                                                             \
  }
GW_INTEGER_EXTREMES(int)
GW_INTEGER_EXTREMES(long)
GW_INTEGER_EXTREMES(long long)
GW_EXTREMES(u, unsigned, unsigned, unsigned)
GW_EXTREMES(ll, long long, long long, long long)
GW_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
GW_REAL_EXTREMES(float, float, float)
GW_REAL_EXTREMES(double, double, double)
GW_REAL_EXTREMES(double, float, double)
GW_REAL_EXTREMES(double, double, float)
#undef GW_REAL_EXTREMES
#undef GW_INTEGER_EXTREMES
#undef GW_EXTREMES

#define GW_FAST(name)                                                                              \
  inline float __##name(float x) {                                                                 \
    return name(x);                                                                                \
  }
// clang-format off
GW_FAST(expf) GW_FAST(exp2f) GW_FAST(exp10f) GW_FAST(logf) GW_FAST(log2f) GW_FAST(log10f)
GW_FAST(sinf) GW_FAST(cosf) GW_FAST(tanf) GW_FAST(tanhf)
// clang-format on
#undef GW_FAST
        inline float __powf(float x, float y) {
  return powf(x, y);
}
inline void __sincosf(float x, float *sine, float *cosine) {
  sincosf(x, sine, cosine);
}
inline float fdividef(float x, float y) {
  return x / y;
}
inline float __fdividef(float x, float y) {
  return x / y;
}
inline float __saturatef(float x) {
  return fminf(fmaxf(x, 0), 1);
}
