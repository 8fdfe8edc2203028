//! Making data assets.

use super::Workspace;
use crate::command::Result;

impl Workspace {
    pub(crate) fn new_data(&mut self, _type_name: &str, path: &str) -> Result<()> {
        self.open_beside(Some(path))
    }
}
