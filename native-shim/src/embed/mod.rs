//! The C entry points. `include/tenon.h` documents them, and what their callers must ensure.

mod hosted;
#[cfg(feature = "media")]
mod pictures;

use std::cell::RefCell;
use std::ffi::{CStr, CString, OsString, c_char, c_int};
use std::thread::{self, ThreadId};

use anyhow::{Context, Result, bail, ensure};
use tenon_schema::glam::Vec2;
use tenon_schema::{InputEvent, Key};

use self::hosted::HostedGame;
use crate::arguments::Arguments;
use crate::reporting::{self, guard};

const FAILED: c_int = -1;
const OK: c_int = 0;
const QUIT: c_int = 1;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// `TenonGame`.
struct GameHandle {
    owner: ThreadId,
    /// Absent once the game has failed.
    game: RefCell<Option<HostedGame>>,
}

/// `TenonInput`.
#[repr(C)]
struct HostInput {
    kind: c_int,
    finger: u32,
    x: f32,
    y: f32,
    key: *const c_char,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_start(
    count: c_int,
    flags: *const *const c_char,
) -> Option<Box<GameHandle>> {
    reporting::install();
    noting_error(|| {
        // SAFETY: the host passes `count` strings.
        let arguments = Arguments::parse(unsafe { words(count, flags) }?)?;
        Ok(Box::new(GameHandle {
            owner: thread::current().id(),
            game: RefCell::new(Some(HostedGame::start(&arguments)?)),
        }))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_input(handle: Option<&GameHandle>, input: Option<&HostInput>) -> c_int {
    with_game(handle, |game| {
        let input = input.context("the input is null")?;
        let point = Vec2::new(input.x, input.y);
        game.play.send(match input.kind {
            0 => {
                // SAFETY: for this kind, the host passes a string.
                let name = unsafe { text(input.key) }?;
                let key = Key::named(name).with_context(|| format!("there is no key `{name}`"))?;
                InputEvent::Key(key, input.x)
            }
            1 => InputEvent::Pointer(Some(point)),
            2 => InputEvent::Pointer(None),
            3 => InputEvent::Look(point),
            4 => InputEvent::Scroll(point),
            5 => InputEvent::Touch(input.finger, Some(point)),
            6 => InputEvent::Touch(input.finger, None),
            7 => InputEvent::Screen(point),
            8 => InputEvent::ReleaseAll,
            kind => bail!("there is no kind of input {kind}"),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn tenon_frame(handle: Option<&GameHandle>, seconds: f32) -> c_int {
    let status = noting_error(|| {
        let mut slot = owned(handle)?.game.try_borrow_mut()?;
        let game = running(&mut slot)?;
        match guard(|| game.frame(seconds)) {
            Ok(()) if game.is_quitting() => Ok(QUIT),
            Ok(()) => Ok(OK),
            failure => (slot.take().map_or(Ok(()), |game| game.finish(failure))).map(|()| FAILED),
        }
    });
    status.unwrap_or(FAILED)
}

#[unsafe(no_mangle)]
extern "C" fn tenon_suspend(handle: Option<&GameHandle>, suspended: bool) -> c_int {
    with_game(handle, |game| game.set_suspended(suspended))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_draw(
    handle: Option<&GameHandle>,
    width: u32,
    height: u32,
    pixels: *mut u8,
) -> c_int {
    with_game(handle, |game| {
        ensure!(!pixels.is_null(), "the pixels are null");
        let picture = game.picture([width, height])?;
        // SAFETY: the picture has the size that was asked for, and the host has room for that.
        unsafe { pixels.copy_from_nonoverlapping(picture.as_ptr(), picture.len()) };
        Ok(())
    })
}

#[cfg(target_vendor = "apple")]
#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_draw_layer(
    handle: Option<&GameHandle>,
    width: u32,
    height: u32,
    layer: *mut std::ffi::c_void,
) -> c_int {
    with_game(handle, |game| {
        ensure!(!layer.is_null(), "the layer is null");
        // SAFETY: the host passes a `CAMetalLayer`, and keeps it.
        unsafe { game.draw_layer([width, height], layer) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_stop(handle: *mut GameHandle) -> c_int {
    let stopped = noting_error(|| {
        // SAFETY: it is null, or came from `tenon_start` and has not been stopped.
        let owned = owned(unsafe { handle.as_ref() })?;
        let game = owned.game.try_borrow_mut()?.take();
        // SAFETY: as above; and no call is using it, since it could be borrowed.
        drop(unsafe { Box::from_raw(handle) });
        game.map_or(Ok(()), |game| game.finish(Ok(())))
    });
    stopped.map_or(FAILED, |()| OK)
}

#[unsafe(no_mangle)]
extern "C" fn tenon_error() -> *const c_char {
    LAST_ERROR.with_borrow(|text| text.as_ptr())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tenon_main(count: c_int, flags: *const *const c_char) -> c_int {
    // SAFETY: the host passes `count` strings.
    let words = unsafe { words(count, flags) };
    (words.map_or_else(|error| reporting::exit_status(Err(error)), crate::run)).into()
}

/// Lets no panic out, and keeps a failure for `tenon_error`.
fn noting_error<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    let note = |error: anyhow::Error| {
        let text = format!("{error:#}").replace('\0', " ");
        LAST_ERROR.set(CString::new(text).unwrap_or_default());
    };
    guard(work).map_err(note).ok()
}

fn with_game(
    handle: Option<&GameHandle>,
    work: impl FnOnce(&mut HostedGame) -> Result<()>,
) -> c_int {
    let done = noting_error(|| work(running(&mut *owned(handle)?.game.try_borrow_mut()?)?));
    done.map_or(FAILED, |()| OK)
}

fn owned(handle: Option<&GameHandle>) -> Result<&GameHandle> {
    let handle = handle.context("the game is null")?;
    ensure!(
        handle.owner == thread::current().id(),
        "a game can be used only on the thread that started it"
    );
    Ok(handle)
}

fn running(game: &mut Option<HostedGame>) -> Result<&mut HostedGame> {
    game.as_mut().context("the game has failed; stop it")
}

/// # Safety
/// `flags` is null, or points at `count` pointers that suit [`text`].
unsafe fn words(count: c_int, flags: *const *const c_char) -> Result<Vec<OsString>> {
    ensure!(count <= 0 || !flags.is_null(), "the flags are null");
    // SAFETY: the caller's promise.
    let word = |index| Ok(unsafe { text(*flags.offset(index)) }?.into());
    (0..count as isize).map(word).collect()
}

/// # Safety
/// `text` is null, or a C string that lasts for `'a`.
unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    ensure!(!text.is_null(), "a string is null");
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(text) }.to_str()?)
}
