#pragma once

#include "io/codec.h"

namespace fuse::io {

/// What the module of that name provides.
struct StbCodecs {
  Codec tga, hdr;
};

}  // namespace fuse::io
