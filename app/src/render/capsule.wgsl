// Draws each capsule as a quad around its segment, and cuts the shape out by its distance to that segment.
// The distance gives exact anti-aliasing at any density, with no multisampling.

struct Pane {
    size: vec2f,   // CSS pixels
    density: f32,  // device pixels in a CSS pixel
    padding: f32,
}

@group(0) @binding(0) var<uniform> pane: Pane;

struct Fragment {
    @builtin(position) position: vec4f,
    // From the segment's middle: along it, and across it.
    @location(0) offset: vec2f,
    // Half the segment's length, and the radius.
    @location(1) shape: vec2f,
    @location(2) colour: vec4f,
}

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) ends: vec4f,
    @location(1) radius: f32,
    @location(2) colour: vec4f,
) -> Fragment {
    let half = (ends.zw - ends.xy) / 2.0;
    let reach = length(half);
    let along = select(vec2f(1.0, 0.0), half / max(reach, 0.001), reach > 0.001);
    let side = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let offset = side * (vec2f(reach, 0.0) + radius + 1.0);
    let pixel = ends.xy + half + along * offset.x + vec2f(-along.y, along.x) * offset.y;
    let clip = (pixel / pane.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Fragment(vec4f(clip, 0.0, 1.0), offset, vec2f(reach, radius), colour);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let outside = length(vec2f(max(abs(in.offset.x) - in.shape.x, 0.0), in.offset.y)) - in.shape.y;
    return vec4f(in.colour.rgb, in.colour.a * saturate(0.5 - outside * pane.density));
}
