// The few built-in functions that the kernels call, which AMD's driver would link from its device library.
#define get_local_id(axis) ((axis) ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_x())
#define get_group_id(axis) ((axis) ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_x())
#define get_local_size(axis)                                                                                 \
    ((axis) ? __builtin_amdgcn_workgroup_size_y() : __builtin_amdgcn_workgroup_size_x())
#define barrier(memory)                                                                                      \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),                    \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define atomic_add(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#define convert_uint_sat(x) ((x) >= 0x1p32f ? ~0u : (uint)__builtin_fmaxf(x, 0))
#define fabs __builtin_fabsf
#define fma __builtin_fmaf
#define fmax __builtin_fmaxf
#define fmin __builtin_fminf
#define abs __builtin_elementwise_abs
#define isnormal __builtin_isnormal
#define rsqrt __builtin_amdgcn_rsqf
#define bitselect(a, b, mask) ((a) & ~(mask) | (b) & (mask))
