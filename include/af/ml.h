/// \file
/// The gradients of a neural network's convolution.
/// \ingroup signal
#pragma once

#include <af/defines.h>

#ifdef __cplusplus

namespace af {

class array;
class dim4;

/// The gradient of a loss by an input of `af::convolve2NN`, from its gradient by the result.
///
/// `gradient_type` chooses the input: the filter, the signal, or a bias of shape 1 x 1 x K that is added to
/// the result. The gradient has that input's shape and the signal's type. The other arguments are those of
/// the forward call, and `convolved_output` is not read.
/// \throws exception as `af::convolve2NN` does, and `AF_ERR_SIZE` unless `incoming_gradient` has the shape of
/// its result.
AFAPI array convolve2GradientNN(const array& incoming_gradient, const array& original_signal,
                                const array& original_filter, const array& convolved_output, dim4 stride,
                                dim4 padding, dim4 dilation, convGradientType gradient_type);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::convolve2GradientNN`. Each list is read as an `af::dim4`.
AFAPI af_err af_convolve2_gradient_nn(af_array* out, af_array incoming_gradient, af_array original_signal,
                                      af_array original_filter, af_array convolved_output,
                                      unsigned stride_count, const dim_t* strides, unsigned padding_count,
                                      const dim_t* paddings, unsigned dilation_count, const dim_t* dilations,
                                      af_conv_gradient_type gradient_type);

#ifdef __cplusplus
}
#endif
