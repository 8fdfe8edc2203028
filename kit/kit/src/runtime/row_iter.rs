//! Steps through a pool inside an author's loop, which is compiled with little optimisation.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use tenon_schema::Slot;

use super::pool::Pool;
use super::row::{RowAddress, RowHead, TypedRow, flag};

/// The instances of a `T` that have not left. All but the step to a neighbouring row is out of
/// line, so that the author's loop stays one short loop.
pub(crate) struct RowIter<'a, T> {
    pool: &'a Pool,
    span: RowSpan,
    end: u32,
    except: Slot,
    of: PhantomData<T>,
}

/// Neighbouring rows.
#[derive(Clone, Copy)]
struct RowSpan {
    at: *mut u8,
    stop: *mut u8,
    /// The index of the row at `stop`.
    next: u32,
}

impl<'a, T> RowIter<'a, T> {
    /// Leaves out the instance on the slot `except`.
    ///
    /// # Safety
    /// The pool must be `T`'s.
    #[inline(always)]
    pub(crate) unsafe fn new(pool: &'a Pool, rows: Range<u32>, except: Slot) -> Self {
        Self {
            pool,
            span: RowSpan::empty(rows.start),
            end: rows.end,
            except,
            of: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn pool(&self) -> &'a Pool {
        self.pool
    }

    #[inline(always)]
    pub(crate) fn next_row(&mut self) -> Option<RowAddress> {
        let RowSpan {
            mut at,
            mut stop,
            mut next,
        } = self.span;
        // SAFETY: a span's rows are written, and move only between hooks.
        if at == stop || is_left_out(unsafe { &*at.cast() }, self.except) {
            let left = stop.addr().wrapping_sub(at.addr()) / size_of::<TypedRow<T>>();
            let first = next.wrapping_sub(left as u32);
            RowSpan { at, stop, next } = RowSpan::first_in(self.pool, first, self.end, self.except);
            if at == stop {
                self.span = RowSpan { at, stop, next };
                return None;
            }
        }
        self.span = RowSpan {
            at: at.wrapping_add(size_of::<TypedRow<T>>()),
            stop,
            next,
        };
        // SAFETY: it is the address of a row.
        Some(unsafe { RowAddress::new_unchecked(at.cast()) })
    }
}

impl RowSpan {
    #[inline(always)]
    fn empty(next: u32) -> Self {
        Self {
            at: ptr::null_mut(),
            stop: ptr::null_mut(),
            next,
        }
    }

    /// From the first row that is not left out, to the end of its page.
    #[cold]
    #[inline(never)]
    fn first_in(pool: &Pool, first: u32, end: u32, except: Slot) -> Self {
        assert!(end <= pool.len());
        let mut rows = (first..end).map(|index| pool.row(index));
        let Some(row) = rows.find(|row| !is_left_out(row.head, except)) else {
            return Self::empty(end);
        };
        let (at, next) = (
            row.address().as_ptr().cast::<u8>(),
            Pool::page_end(row.index).min(end),
        );
        let stop = at.wrapping_add((next - row.index) as usize * pool.row_size());
        Self { at, stop, next }
    }
}

#[inline(always)]
fn is_left_out(head: &RowHead, except: Slot) -> bool {
    head.has(flag::LEAVING) || head.slot == except
}
