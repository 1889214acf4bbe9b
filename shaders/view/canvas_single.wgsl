// Shows one world.

@group(0) @binding(0) var<uniform> world_placement: Placement;
@group(0) @binding(1) var world: texture_2d<f32>;

@fragment
fn pixel(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return vec4(pixel_of(world, world_placement, position.xy), 1.0);
}
