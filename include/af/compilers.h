/// \file
/// Language features that programs may test for. The C++ interface needs C++11.
/// \ingroup old
#pragma once

#ifdef __cplusplus
/// The compiler has `alignas`.
#define AF_COMPILER_CXX_ALIGNAS 1
/// The compiler has lists in braces.
#define AF_COMPILER_CXX_GENERALIZED_INITIALIZERS 1
/// The compiler has `noexcept`.
#define AF_COMPILER_CXX_NOEXCEPT 1
/// The compiler has rvalue references.
#define AF_COMPILER_CXX_RVALUE_REFERENCES 1
/// The compiler has `static_assert`.
#define AF_COMPILER_CXX_STATIC_ASSERT 1
/// The compiler has variadic templates.
#define AF_COMPILER_CXX_VARIADIC_TEMPLATES 1
/// Marks a function that throws nothing.
#define AF_NOEXCEPT noexcept

#if __cplusplus >= 201402L
/// 1 if a `constexpr` function may hold statements, as from C++14 on, and else 0.
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 1
/// `constexpr` from C++14 on, and nothing before.
#define AF_CONSTEXPR constexpr
#else
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 0
#define AF_CONSTEXPR
#endif
#endif
