// What fmt's compiled library holds, made from its installed headers. FMT_HEADER_ONLY would compile
// all this again in every file that formats anything.
#include <fmt/format-inl.h>

// The templates that fmt's headers leave to that library.
FMT_BEGIN_NAMESPACE
namespace detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);

#if FMT_VERSION < 110000
template void vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
#endif
#if FMT_VERSION < 90000
template int format_float(double, int, float_specs, buffer<char>&);
template int format_float(long double, int, float_specs, buffer<char>&);
template int snprintf_float(double, int, float_specs, buffer<char>&);
template int snprintf_float(long double, int, float_specs, buffer<char>&);
#endif

}  // namespace detail
FMT_END_NAMESPACE
