//! The game as a library, with the C entry points of `tenon.h`.

use plugins as _;
use tenon_native_shim as _;
