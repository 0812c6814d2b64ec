/* Every kernel of the library, as X(name, Arguments, body, variant). */
#ifndef PIT_KERNELS_KERNEL_LIST_H
#define PIT_KERNELS_KERNEL_LIST_H

#define PIT_KERNELS(X)

#endif
