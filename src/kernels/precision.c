#include "kernels/precision.h"

const struct precision *const drove_precisions[] = {&drove_float32, &drove_bfloat16, NULL};
