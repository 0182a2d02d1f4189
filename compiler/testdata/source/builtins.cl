kernel void blur(global float *a, global int *count, local float *tile) {
  size_t i = get_global_id(0);
  tile[get_local_id(0)] = a[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[i] = mad(sqrt(tile[get_local_size(0) - 1]), sin(a[i]), get_num_groups(0));
  atomic_inc(count);
}
