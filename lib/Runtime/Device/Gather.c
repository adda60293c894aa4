//===- Gather.c - The kernels that put an argument in place ---------------===//

#include "Runtime/Runtime.h"

/// Makes a row-major copy.
__attribute__((nvptx_kernel)) void gather(char *to, const char *first,
                                          VoxLayout layout) {
  int64_t threads = __nvvm_read_ptx_sreg_ntid_x();
  for (int64_t word = __nvvm_read_ptx_sreg_ctaid_x() * threads +
                      __nvvm_read_ptx_sreg_tid_x();
       word < layout.words; word += __nvvm_read_ptx_sreg_nctaid_x() * threads) {
    const char *from = first;
    for (int64_t dim = layout.rank - 1, rest = word; dim >= 0;
         rest /= layout.sizes[dim--])
      from += rest % layout.sizes[dim] * layout.strides[dim];
    if (layout.wordBytes == 1)
      to[word] = *from;
    else if (layout.wordBytes == 2)
      ((uint16_t *)to)[word] = *(const uint16_t *)from;
    else if (layout.wordBytes == 4)
      ((uint32_t *)to)[word] = *(const uint32_t *)from;
    else
      ((uint64_t *)to)[word] = *(const uint64_t *)from;
  }
}

/// Runs as one block.
__attribute__((nvptx_kernel)) void unpack(char *to, VoxParcel parcel) {
  for (uint64_t i = __nvvm_read_ptx_sreg_tid_x(); i < parcel.size;
       i += __nvvm_read_ptx_sreg_ntid_x())
    to[i] = parcel.bytes[i];
}
