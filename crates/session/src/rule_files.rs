//! Installing a rule file that the user has dropped, pasted or opened.

use teralife_core::error::Result;

use super::{Event, Session};

impl Session {
    /// A world with cells keeps its rule, because the file is more likely for a pattern that is yet to come.
    /// But it takes a new version of its own.
    pub(super) async fn install_rule(&mut self, text: &str) -> Result<()> {
        let installed = self.rule_folders.install(text, &self.world.task().ledger)?;
        let older = installed.older.map(|path| format!(" The file that had its name is now {}.", path.display()));
        self.tell(format!("Installed the rule {}.{}", installed.rule, older.unwrap_or_default()));
        if self.world.status().cell_count() == 0 || installed.rule.to_string() == self.world.rule().to_string() {
            self.set_rule(installed.rule.clone()).await?;
        }
        self.events.push(Event::InstalledRule(Some(installed.rule).filter(|rule| rule != self.world.rule())));
        Ok(())
    }
}
