//! Makes std's float functions give the same bits on every target.
