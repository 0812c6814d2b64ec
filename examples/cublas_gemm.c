/* A matrix product on pitched arrays of either order, checked exactly.
 * Exits with 77 where there is no GPU. */
#include <cublas_v2.h>
#include <ndpitch/ndpitch.h>

enum { M = 70, K = 125, N = 61 };

static void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "cuBLAS: error %d\n", (int)status);
  exit(EXIT_FAILURE);
}

/* c = a b. cuBLAS sees a matrix in C order as its transpose, so for such a `c` it is asked for
 * c' = b' a'. An operand in the other order than `c` must then be transposed. */
static void multiply(const pit_array *c, const pit_array *a, const pit_array *b) {
  int64_t ldc, ld_left, ld_right;
  int c_order, left_order, right_order;
  PIT_CHECK(pit_blas_lda(&ldc, &c_order, c));
  const pit_array *left = c_order ? b : a, *right = c_order ? a : b;
  PIT_CHECK(pit_blas_lda(&ld_left, &left_order, left));
  PIT_CHECK(pit_blas_lda(&ld_right, &right_order, right));
  const double one = 1, zero = 0;
  cublasHandle_t handle;
  check_cublas(cublasCreate(&handle));
  check_cublas(cublasDgemm(handle, left_order == c_order ? CUBLAS_OP_N : CUBLAS_OP_T,
                           right_order == c_order ? CUBLAS_OP_N : CUBLAS_OP_T,
                           (int)c->shape.at[c_order], (int)c->shape.at[!c_order],
                           (int)a->shape.at[1], &one, left->data, (int)ld_left, right->data,
                           (int)ld_right, &zero, c->data, (int)ldc));
  check_cublas(cublasDestroy(handle));
}

static pit_array upload(void *values, pit_dims shape, const pit_alloc_options *options) {
  pit_array host, device;
  PIT_CHECK(pit_wrap(&host, values, PIT_HOST, PIT_I32, shape, NULL));
  PIT_CHECK(pit_alloc(&device, PIT_DEVICE, PIT_F64, shape, options));
  PIT_CHECK(pit_copy(&device, &host, NULL));
  return device;
}

int main(void) {
  if (pit_device_count() == 0) return fputs("skipped: no GPU\n", stderr), 77;
  static int32_t rows[M][K], columns[K][N];
  static double product[M][N];
  for (int k = 0; k < K; k++) {
    for (int i = 0; i < M; i++) rows[i][k] = i + k;
    for (int j = 0; j < N; j++) columns[k][j] = k - 2 * j;
  }
  pit_array a = upload(rows, PIT_DIMS(M, K), &(pit_alloc_options){.halo = PIT_DIMS(1, 1)});
  pit_array b = upload(columns, PIT_DIMS(K, N), &(pit_alloc_options){.order = PIT_DIMS(1, 0)});
  pit_array c, host;
  PIT_CHECK(pit_alloc(&c, PIT_DEVICE, PIT_F64, PIT_DIMS(M, N), NULL));
  multiply(&c, &a, &b);
  PIT_CHECK(pit_wrap(&host, product, PIT_HOST, PIT_F64, c.shape, NULL));
  PIT_CHECK(pit_copy(&host, &c, NULL));

  const int sum = K * (K - 1) / 2, sum_of_squares = (K - 1) * K * (2 * K - 1) / 6;
  long wrong = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      wrong += product[i][j] != sum_of_squares + (i - 2 * j) * sum - 2 * i * j * K;
  printf("%d elements, %ld wrong\n", M * N, wrong);
  PIT_CHECK(pit_free(&a));
  PIT_CHECK(pit_free(&b));
  PIT_CHECK(pit_free(&c));
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
