// Each of these decodes the rest of one `tcgen05` instruction.
#pragma once

#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

Action decode_alloc(Decoder& in);
Action decode_dealloc(Decoder& in);
Action decode_relinquish(Decoder& in);
Action decode_tensor_load(Decoder& in);
Action decode_tensor_store(Decoder& in);
Action decode_tensor_copy(Decoder& in);
Action decode_tensor_shift(Decoder& in);
Action decode_tensor_mma(Decoder& in);

}  // namespace warpsmith::interp
