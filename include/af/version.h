/// \file
/// The version of the ArrayFire interface that these headers provide, and ArrayFuse's own.
/// \ingroup types
#pragma once

/// The version of ArrayFire whose interface this is, as text.
#define AF_VERSION "3.10.0"
/// The first number of that version.
#define AF_VERSION_MAJOR 3
/// The second number of that version.
#define AF_VERSION_MINOR 10
/// The third number of that version.
#define AF_VERSION_PATCH 0
/// That version as one number: 100 times the first, plus the second.
#define AF_API_VERSION_CURRENT 310

/// ArrayFuse's own version, as text. ArrayFire's headers lack this macro.
#define ARRAYFUSE_VERSION "0.1.0"
