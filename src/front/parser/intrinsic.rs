//! `spirv_instruction(...)` and its kin (`GL_EXT_spirv_intrinsics`).

use super::Parser;
use crate::diagnostic::Result;
use crate::front::check::Symbol;
use crate::front::log::error;
use crate::front::token::TokenKind;
use crate::tree::{Intrinsic, IntrinsicKind, IntrinsicOperand, Keyword, Name};

impl Parser<'_> {
    /// One intrinsic, from after its keyword on.
    pub(super) fn intrinsic(&mut self, kind: IntrinsicKind) -> Result<Intrinsic> {
        let start = self.previous;
        self.checker.shader.note_intrinsic(start);
        let mut intrinsic = Intrinsic {
            kind,
            extensions: Vec::new(),
            capabilities: Vec::new(),
            set: None,
            code: 0,
            operands: Vec::new(),
        };
        let mut code = None;
        self.expect(TokenKind::OpenParenthesis)?;
        loop {
            if self.at(TokenKind::Identifier) && self.next_is(TokenKind::Assign(None)) {
                self.named_argument(&mut intrinsic, &mut code)?;
            } else if code.is_none() {
                code = Some(self.intrinsic_number()?);
            } else {
                self.intrinsic_operand(&mut intrinsic)?;
            }
            if !self.accept(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        intrinsic.code =
            code.ok_or_else(|| error(self.since(start), "this needs an `id = ...`"))?;
        Ok(intrinsic)
    }

    fn named_argument(&mut self, intrinsic: &mut Intrinsic, code: &mut Option<u32>) -> Result<()> {
        let name = self.identifier()?;
        self.advance();
        match &self.checker.shader[name.name] {
            "extensions" => intrinsic.extensions.extend(self.bracketed(Self::string)?),
            "capabilities" => {
                intrinsic.capabilities.extend(self.bracketed(Self::intrinsic_number)?)
            }
            "set" if intrinsic.kind == IntrinsicKind::Instruction => {
                intrinsic.set = Some(self.string()?);
            }
            "id" => *code = Some(self.intrinsic_number()?),
            _ => return Err(self.checker.name_error(name.name, name.span, "does not apply here")),
        }
        Ok(())
    }

    /// `[item, item...]`.
    fn bracketed<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.expect(TokenKind::OpenBracket)?;
        while items.is_empty() || self.accept(TokenKind::Comma) {
            items.push(item(self)?);
        }
        self.expect(TokenKind::CloseBracket)?;
        Ok(items)
    }

    fn string(&mut self) -> Result<Name> {
        let text = self.token.name();
        if self.accept(TokenKind::Text) { Ok(text) } else { Err(self.expected("a string")) }
    }

    fn intrinsic_number(&mut self) -> Result<u32> {
        let number = self.constant_expression()?;
        self.checker.intrinsic_number(number)
    }

    fn intrinsic_operand(&mut self, intrinsic: &mut Intrinsic) -> Result<()> {
        use IntrinsicKind::{DecorateId, ExecutionModeId};
        let is_id = matches!(intrinsic.kind, DecorateId | ExecutionModeId)
            || self.accept_keyword(Keyword::Spirvid);
        let operand = if self.at(TokenKind::Text) {
            IntrinsicOperand::Text(self.string()?)
        } else if intrinsic.kind == IntrinsicKind::Type && !is_id && self.at_declaration() {
            IntrinsicOperand::Type(self.nested(Self::type_specifier)?.ty)
        } else if is_id && let Some(variable) = self.accept_lone_variable() {
            variable
        } else {
            let value = self.constant_expression()?;
            return self.checker.add_intrinsic_operand(intrinsic, value, is_id);
        };
        intrinsic.operands.push(operand);
        Ok(())
    }

    /// Reads an operand that is only the name of a global variable. It may even be a block.
    fn accept_lone_variable(&mut self) -> Option<IntrinsicOperand> {
        let word = self.word();
        let is_alone = self.at(TokenKind::Identifier)
            && matches!(self.peek().kind, TokenKind::Comma | TokenKind::CloseParenthesis);
        let Some(Symbol::Variable(variable)) =
            is_alone.then(|| self.checker.scopes.find(word.name))?
        else {
            return None;
        };
        if !self.checker.shader[variable].storage.is_interface() {
            return None;
        }
        self.advance();
        Some(IntrinsicOperand::Id(self.checker.use_variable(variable, word.span)))
    }

    /// `spirv_execution_mode(...);`, from its keyword on.
    pub(super) fn execution_mode(&mut self, kind: IntrinsicKind) -> Result<()> {
        self.advance();
        let mode = self.intrinsic(kind)?;
        self.checker.shader.add_execution_mode(mode);
        self.expect(TokenKind::Semicolon)
    }
}
