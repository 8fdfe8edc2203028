//! The game: the plugins, linked natively into Tenon's engine.

use plugins as _;

fn main() -> std::process::ExitCode {
    tenon_native_shim::main()
}
