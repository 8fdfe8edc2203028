// Runs an author's `screen` function.

@fragment
fn author_fragment(in: Cover) -> @location(0) vec4f {
    time = frame.time;
    load_parameters(frame.screen_parameters);
    let color = picture_at(in.uv);
    return vec4f(author_screen(Screen(color, in.uv, frame.size)).rgb, color.a);
}
