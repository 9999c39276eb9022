//! When the lints and the check of rules run.

use crate::analysis::lint;
use crate::pipeline::meaning::check_rules;
use crate::pipeline::{Pass, Phase};

pub(super) fn checks() -> Vec<Pass> {
    let lint = Pass::new(Phase::FrontEnd, "lint", "warns of likely mistakes", |shader, _| {
        shader.warnings.extend(lint(shader));
        Ok(())
    });
    let rules = Pass::new(
        Phase::FrontEnd,
        "check-rules",
        "checks that each rule keeps the meaning",
        |shader, context| check_rules(shader, &context.options.rules),
    );
    vec![
        lint.when(|options| options.lint),
        rules.when(|options| options.check_meaning && !options.rules.is_empty()),
    ]
}
