set positional-arguments

tenon := "cargo run --quiet --bin tenon --"
sample := justfile_directory() / "examples/sample"

# List the recipes
default:
    @just --list --unsorted

# Install the wasm target and the system packages
setup:
    scripts/setup

# Open a project in the editor
run dir=sample:
    cargo run --bin tenon -- open {{ quote(join(invocation_directory(), dir)) }}

# Build a project's plugins, and print the component's path
build-plugin dir:
    @{{ tenon }} build {{ quote(join(invocation_directory(), dir)) }}

# Run a project as a native game; flags such as --headless go to `tenon run`
play dir=sample *flags:
    @shift; {{ tenon }} run {{ quote(join(invocation_directory(), dir)) }} "$@"

# Run all that CI runs; arguments go to `cargo test`
test *args:
    @scripts/test "$@"

# Run the end-to-end tests whose names match
e2e *filter:
    cargo test --workspace --test e2e -- "$@"

# Print each speed figure beside its baseline
bench *args:
    cargo bench --workspace --bench speed -- "$@"

# Check all features together against a model, and look for leaks (Linux)
soak rounds="2000" seed="1":
    cargo test --workspace --bench soak -- "$@"

# Check that the shortcuts and the plain way agree after each of many random edits
differential steps="300" seed="1":
    TENON_DIFFERENTIAL_STEPS={{ steps }} TENON_DIFFERENTIAL_SEED={{ seed }} cargo test --workspace --test e2e -- differential:: --nocapture

# Check the kit's storage under valgrind (Linux)
test-memory *seeds:
    scripts/test-memory "$@"

# Build and test the plugins on the bare WIT with cargo-component and componentize-py
test-bare-guests:
    examples/test-bare-guests

# Write the built-ins' layouts, the guest bindings and the derives' expected errors, after changing their sources
bless:
    TENON_BLESS=1 cargo test --workspace --lib current_layout
    TENON_BLESS=1 TRYBUILD=overwrite cargo test --workspace --test kit

# Format all Rust code
fmt:
    scripts/fmt

# Run clippy as CI does
lint:
    cargo clippy --workspace --all-targets -- -D warnings

# Open the documentation that plugin authors read
doc:
    cargo doc --package tenon-kit --no-deps --open

# Install an optimised `tenon`
install:
    cargo install --locked --path editor/tenon-editor

# Show the remote display adapting to loss, delay and a narrow link (Linux, as root)
remote-link:
    TENON_REMOTE_LINK=1 cargo bench --workspace --bench speed -- remote

# Build an archive with an optimised `tenon`
package:
    scripts/package

# Install from a git URL and from the archive into a clean home, and use both
test-install *args:
    scripts/test-install "$@"

# Feed the readers of scenes, prefabs, recordings and remote messages with damaged input
fuzz *args:
    scripts/fuzz "$@"

# Check the exports that take too long for CI: window, library, ios, others (Linux)
test-ship *parts:
    scripts/test-ship "$@"
