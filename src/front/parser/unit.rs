//! A whole shader, and the rules that only its end can decide.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Limit};
use crate::front::token::TokenKind;
use crate::tree::{
    BuiltinVariable, CallGraph, Kind, Shader, StaticUse, Storage, Subtree, Type, VariableId,
    find_main, missing_main,
};

impl Parser<'_> {
    pub fn translation_unit(&mut self) {
        self.advance();
        self.preprocessor.has_code = true;
        let stage = self.dialect().stage;
        if let Err(error) = self.require_available(stage.availability(), self.token.span, |_| {
            format!("a {stage} shader")
        }) {
            self.preprocessor.log.stop(error);
        }
        let is_empty = self.at(TokenKind::End);
        self.globals();
        let is_es = self.is_es();
        self.shader.properties.float_precision =
            self.buffers.scopes.default_precision(Type::FLOAT, is_es);
        self.shader.properties.int_precision =
            self.buffers.scopes.default_precision(Type::INT, is_es);
        if self.preprocessor.log.errors == 0 {
            self.check_reads();
            let checks = [
                forbid(is_empty && is_es, Span::NONE, "the shader is empty")
                    .and_then(|()| self.check_main()),
                self.finish_array_sizes(),
                self.check_calls(),
                self.check_omitted_outputs(),
                self.check_exclusive_outputs(),
            ];
            for checked in checks {
                self.report_failure(checked);
            }
        }
    }

    /// Reads declarations and functions up to the end, and adds them to the root.
    pub(super) fn globals(&mut self) {
        while !self.at(TokenKind::End) {
            let mark = self.buffers.stack.len();
            let read = match self.token.kind {
                TokenKind::Semicolon => {
                    self.tolerate(Feature::EmptyGlobals, self.token.span).map(|()| self.advance())
                }
                TokenKind::Identifier
                | TokenKind::Type
                | TokenKind::Keyword(_)
                | TokenKind::Hole => self.declaration().map(|_| ()),
                _ => Err(self.expected("a declaration")),
            };
            if let Err(error) = read {
                self.buffers.stack.truncate(mark);
                self.recover(error);
                while self.accept(TokenKind::CloseBrace) {}
            }
        }
        let end = self.shader.children(Shader::ROOT).len();
        self.shader.splice(Shader::ROOT, end..end, self.buffers.stack.drain(..).map(Subtree));
    }

    /// Outside WebGL, only linking needs a `main`.
    fn check_main(&self) -> Result<()> {
        if self.dialect().is_webgl() && find_main(self.shader).is_none() {
            return Err(missing_main(self.shader));
        }
        Ok(())
    }

    fn check_calls(&self) -> Result<()> {
        // Where each call is of a function that has ended before it, there is no cycle and no
        // missing body.
        let is_plain = !self.calls_ahead && !self.shader.may_contain(Kind::CallSubroutine);
        if is_plain
            && self.shader.function_ids().len() <= self.shader.limits.count(Limit::MaxCallDepth)
        {
            return Ok(());
        }
        let graph = CallGraph::new(self.shader);
        let order = graph.callees_first().map_err(|cycle| {
            let names: Vec<&str> = cycle
                .iter()
                .take(8)
                .map(|&(function, _)| &self.shader[self.shader[function].name])
                .collect();
            let error = Diagnostic::error(
                self.shader.span(cycle[cycle.len() - 1].1),
                format!("`{}` calls itself", names[0]),
            );
            error.with_note(format!(
                "GLSL has no recursion; the calls are {} -> {}",
                names.join(" -> "),
                names[0]
            ))
        })?;
        if self.preprocessor.options.harden
            && order.len() > self.shader.limits.count(Limit::MaxCallDepth)
        {
            self.shader.limits.check(
                graph.depth(&order),
                Limit::MaxCallDepth,
                Span::NONE,
                "calls nest too deeply",
            )?;
        }
        // Elsewhere another shader of the same stage may supply these.
        if self.dialect().is_webgl() { graph.require_definitions(self.shader) } else { Ok(()) }
    }

    /// Checks that the shader does not use two ways to say the same thing.
    fn check_exclusive_outputs(&self) -> Result<()> {
        use BuiltinVariable::*;
        let counts = if self.dialect().is_webgl() { StaticUse::NAMED } else { StaticUse::WRITTEN };
        let is_used = |variable: &VariableId| self.shader[*variable].static_use.contains(counts);
        let first_of = |builtins: &[BuiltinVariable]| {
            builtins.iter().filter_map(|&it| self.shader.find_builtin(it)).find(is_used)
        };
        let color = first_of(&[FragColor, SecondaryFragColorEXT]);
        let data = first_of(&[FragData, SecondaryFragDataEXT]);
        let is_rival = |it: &VariableId| match self.shader[*it].storage {
            Storage::Out => is_used(it),
            storage => storage == Storage::InOut,
        };
        let declared = || self.shader.globals().map(|(it, _)| it).find(is_rival);
        let rivals = color
            .zip(data)
            .or_else(|| color.or(data).and_then(|builtin| Some((builtin, declared()?))));
        match rivals
            .or_else(|| first_of(&[ClipVertex]).zip(first_of(&[ClipDistance, CullDistance])))
        {
            Some((one, other)) => {
                let predicate = format!(
                    "cannot be used together with `{}`",
                    &self.shader[self.shader[other].name]
                );
                Err(self.name_error(self.shader[one].name, self.shader[one].span, &predicate))
            }
            None => Ok(()),
        }
    }
}
