use tenon_kit::prelude::*;

#[derive(ComponentPlugin)]
struct Door;

#[actions]
impl Door {
    fn is_open(&self) -> bool {
        true
    }
}

#[derive(EditorMenuPlugin)]
struct Overlay {
    #[menu(Window, "Grid")]
    grid: bool,
    #[menu("Debug/Trace")]
    trace: bool,
    #[menu(View, "Overlay/")]
    bounds: bool,
}

fn main() {}
