#include "rows.h"
bool gf_add_avx2(Rows *rows) {
    (void)rows;
    return false;
}
bool gf_add_avx512(Rows *rows) {
    (void)rows;
    return false;
}
