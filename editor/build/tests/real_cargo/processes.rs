//! A build that ends early leaves no process behind.

use rustix::process::{Pid, test_kill_process};
use tenon_build::BuildOutcome;

use crate::fixture::{Gate, Workspace, holds, wait_until};

fn wait_for_end(id: u32) {
    let pid = Pid::from_raw(id as i32).unwrap();
    // In a container, nothing may be there to collect an orphan that has ended.
    let is_zombie = || {
        let status = std::fs::read_to_string(format!("/proc/{id}/status"));
        status.is_ok_and(|status| status.contains("zombie"))
    };
    wait_until(|| test_kill_process(pid).is_err() || is_zombie());
}

#[test]
fn cancel_ends_the_compiler_and_the_next_build_works() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    let running = workspace.start();
    gate.shut("build");
    let ticket = running.builder.build();
    let compiler = gate.reached();
    running.builder.cancel();
    assert!(matches!(running.answer(ticket), BuildOutcome::Cancelled));
    wait_for_end(compiler);
    running.assert_quiet();

    gate.open();
    gate.save("text-second");
    running.sees("text-second");
    running.builder.cancel();
    assert!(holds(&running.build(), "text-second"));
}

#[test]
fn a_save_ends_the_compiler_that_it_overtakes_and_so_does_dropping_the_builder() {
    let workspace = Workspace::new();
    let gate = Gate::install(&workspace);
    let running = workspace.watch();
    gate.shut("build");
    gate.save("text-second");
    let overtaken = gate.reached();
    gate.save("text-third");
    wait_for_end(overtaken);
    let last = gate.reached();
    drop(running);
    wait_for_end(last);
}
