// Ends a submission. It is counted only if the GPU has got through all that came before.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    count_dispatch(id);
}
