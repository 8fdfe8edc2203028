//! WASI with no network, only granted folders and variables, and nothing that waits.
//!
//! The watchdog cannot stop a guest that is inside an import, so whatever could wait is
//! replaced by a trap.

use std::time::Instant;

use bytes::Bytes;
use wasmtime::component::{Linker, Resource};
use wasmtime::error::Context;
use wasmtime::{Result, StoreContextMut, WasmBacktrace};
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock::Host as _;
use wasmtime_wasi::p2::bindings::sync::io::streams::{self, Host as _, HostOutputStream};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, DynPollable, InputStream, OutputStream, Pollable, StreamError,
    StreamResult,
};
use wasmtime_wasi::{FsPerms, WasiCtx, async_trait};

use crate::console::{Console, Stream};
use crate::fault::StopReason;
use crate::state::StoreData;
use crate::{GuestOptions, trace};

/// The version that wasmtime-wasi defines. Only the same name replaces one of its functions.
const VERSION: &str = "0.2.12";

type Caller<'a> = StoreContextMut<'a, StoreData>;

pub(crate) fn context(options: &GuestOptions) -> Result<WasiCtx> {
    let mut wasi = WasiCtx::builder();
    wasi.allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false);
    wasi.allow_blocking_current_thread(true);
    wasi.envs(&options.environment);
    for folder in &options.grants {
        let failure = || format!("the granted folder {} cannot be opened", folder.display());
        let name = folder.to_str().context("its name is not UTF-8");
        let name = name.with_context(failure)?;
        wasi.preopened_dir(folder, name, FsPerms::ReadWrite)
            .with_context(failure)?;
    }
    Ok(wasi.build())
}

pub(crate) fn add_to_linker(linker: &mut Linker<StoreData>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;

    let mut clock = linker.instance(&format!("wasi:clocks/monotonic-clock@{VERSION}"))?;
    clock.func_wrap(
        "subscribe-duration",
        |store: Caller<'_>, (nanos,): (u64,)| timer(store, nanos),
    )?;
    clock.func_wrap(
        "subscribe-instant",
        |mut store: Caller<'_>, (when,): (u64,)| {
            let now = store.data_mut().clocks().now()?;
            timer(store, when.saturating_sub(now))
        },
    )?;

    let mut stdin = linker.instance(&format!("wasi:cli/stdin@{VERSION}"))?;
    stdin.func_wrap("get-stdin", |mut store: Caller<'_>, (): ()| {
        let input: DynInputStream = Box::new(NoInput);
        Ok((store.data_mut().table.push(input)?,))
    })?;
    for (name, stream) in [("stdout", Stream::Out), ("stderr", Stream::Err)] {
        let mut output = linker.instance(&format!("wasi:cli/{name}@{VERSION}"))?;
        let get = move |mut store: Caller<'_>, (): ()| {
            let StoreData { table, console, .. } = store.data_mut();
            let printer: DynOutputStream = Box::new(Printer(console.clone(), stream));
            Ok((table.push(printer)?,))
        };
        output.func_wrap(&format!("get-{name}"), get)?;
    }

    // A stream cannot see the guest's stack, so the line that printed is found here.
    let mut streams = linker.instance(&format!("wasi:io/streams@{VERSION}"))?;
    streams.func_wrap(
        "[method]output-stream.write",
        |mut store: Caller<'_>, (stream, bytes)| {
            let written = store.data_mut().table.write(stream, bytes);
            after_write(store, written)
        },
    )?;
    streams.func_wrap(
        "[method]output-stream.blocking-write-and-flush",
        |mut store: Caller<'_>, (stream, bytes)| {
            let table = &mut store.data_mut().table;
            let written = table.blocking_write_and_flush(stream, bytes);
            after_write(store, written)
        },
    )
}

fn timer(mut store: Caller<'_>, nanos: u64) -> Result<(Resource<DynPollable>,)> {
    if nanos > 0 {
        return Err(StopReason::Blocked("sleep").into());
    }
    Ok((store.data_mut().clocks().subscribe_duration(0)?,))
}

fn after_write(
    mut store: Caller<'_>,
    written: StreamResult<()>,
) -> Result<(Result<(), streams::StreamError>,)> {
    if store.data().console.has_waiting() {
        let started = Instant::now();
        let backtrace = WasmBacktrace::capture(&store);
        let calls = store.data().symbols.calls(backtrace.frames());
        let state = store.data_mut();
        state.console.deliver(trace::authors_line(&calls));
        // The game does not pay for backtraces, so neither budget nor flood limit counts their time.
        let spent = started.elapsed();
        state.console.exclude_time(spent);
        if let Some(timer) = &mut state.watchdog_handle.hold().timer {
            timer.exclude_time(spent);
        }
    }
    Ok((match written {
        Ok(()) => Ok(()),
        Err(error) => Err(store.data_mut().table.convert_stream_error(error)?),
    },))
}

struct NoInput;

#[async_trait]
impl Pollable for NoInput {
    async fn ready(&mut self) {}
}

impl InputStream for NoInput {
    fn read(&mut self, _: usize) -> StreamResult<Bytes> {
        let reason = StopReason::Blocked("read standard input");
        Err(StreamError::Trap(reason.into()))
    }
}

struct Printer(Console, Stream);

#[async_trait]
impl Pollable for Printer {
    async fn ready(&mut self) {}
}

impl OutputStream for Printer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.0.print(self.1, &bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}
