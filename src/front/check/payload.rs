//! The storage classes that extensions add: the payloads of rays and tasks, and their like.

use hashbrown::HashMap;

use super::{Checker, error, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Stage};
use crate::tree::{
    ExtendedStorage, Keyword, LayoutKey, Length, NodeId, Requirement, Storage, Variable,
};

/// Where a variable of each class has been declared, by its `location`. Of some classes a shader
/// has at most one, which is listed under `None` too.
pub(super) type Payloads = HashMap<(ExtendedStorage, Option<u32>), Span>;

/// The storage that `keyword` declares.
pub(super) fn extended_storage(keyword: Keyword) -> Option<ExtendedStorage> {
    use ExtendedStorage::*;
    Some(match keyword {
        Keyword::RayPayloadEXT | Keyword::RayPayloadNV => RayPayload,
        Keyword::RayPayloadInEXT | Keyword::RayPayloadInNV => IncomingRayPayload,
        Keyword::HitAttributeEXT | Keyword::HitAttributeNV => HitAttribute,
        Keyword::CallableDataEXT | Keyword::CallableDataNV => CallableData,
        Keyword::CallableDataInEXT | Keyword::CallableDataInNV => IncomingCallableData,
        Keyword::HitObjectAttributeEXT => HitObjectAttribute,
        Keyword::HitObjectAttributeNV => HitObjectAttributeNV,
        Keyword::TaskPayloadSharedEXT => TaskPayload,
        Keyword::TileImageEXT => TileImage,
        Keyword::Spirvstorageclass => Intrinsic,
        _ => return None,
    })
}

/// Whether `stage` can declare `storage`.
pub(super) fn is_in_stage(storage: ExtendedStorage, stage: Stage) -> bool {
    use {ExtendedStorage::*, Stage::*};
    match storage {
        RayPayload | HitObjectAttribute | HitObjectAttributeNV => {
            matches!(stage, RayGen | ClosestHit | Miss)
        }
        IncomingRayPayload => matches!(stage, AnyHit | ClosestHit | Miss),
        HitAttribute => matches!(stage, Intersection | AnyHit | ClosestHit),
        CallableData => matches!(stage, RayGen | ClosestHit | Miss | Callable),
        IncomingCallableData => stage == Callable,
        TaskPayload => matches!(stage, Task | Mesh),
        TileImage => stage == Fragment,
        Intrinsic => true,
    }
}

/// Whether `stage` only receives `storage` from an earlier one.
pub(super) fn is_received(storage: ExtendedStorage, stage: Stage) -> bool {
    match storage {
        ExtendedStorage::HitAttribute => stage != Stage::Intersection,
        ExtendedStorage::TaskPayload => stage == Stage::Mesh,
        _ => false,
    }
}

impl Checker<'_> {
    /// Checks a variable or block of `storage` against those before it.
    pub(super) fn check_payload(
        &mut self,
        variable: &Variable,
        storage: ExtendedStorage,
    ) -> Result<()> {
        use ExtendedStorage::*;
        let span = variable.span;
        let location = variable.layout.get(LayoutKey::Location);
        let is_attachment = self.shader.types.innermost(variable.ty).attachment_texel().is_some();
        let message = "`tileImageEXT` is for attachments, each with a `location`";
        forbid(storage == TileImage && !(is_attachment && location.is_some()), span, message)?;

        let keyword = storage.keyword();
        let payloads = &mut self.layouts.payloads;
        if matches!(storage, IncomingRayPayload | HitAttribute | IncomingCallableData | TaskPayload)
            && let Some(earlier) = payloads.insert((storage, None), span)
        {
            let error = Diagnostic::error(span, format!("a shader has only one `{keyword}`"));
            return Err(error.with_label(earlier, "the first"));
        }
        let Some(location) = location.filter(|_| storage != Intrinsic) else { return Ok(()) };
        let sharing = [Requirement::Payload, Requirement::CallableData]
            .map(Requirement::located_storage)
            .into_iter()
            .find(|classes| classes.contains(&storage));
        if let Some(earlier) = self.find_payload(sharing.unwrap_or(&[storage]), location) {
            let error = Diagnostic::error(span, format!("the location {location} is used twice"));
            return Err(error.with_label(earlier, "first here"));
        }
        self.layouts.payloads.insert((storage, Some(location)), span);
        Ok(())
    }

    /// Each attachment has a location of its own, and the type of the output that is there.
    pub(super) fn check_tile_images(&self) -> Result<()> {
        if !self.is_enabled(Extension::EXT_shader_tile_image) {
            return Ok(());
        }
        let shader = &*self.shader;
        let located = |storage: Storage| {
            let variables = shader.globals().map(|(id, _)| &shader[id]);
            variables.filter(move |it| it.storage == storage).filter_map(|variable| {
                let first = variable.layout.get(LayoutKey::Location)?;
                let count = shader.types.dimensions(variable.ty).next().and_then(Length::get);
                Some((variable, first..first.saturating_add(count.unwrap_or(1))))
            })
        };
        let attachments = || located(Storage::Extended(ExtendedStorage::TileImage));
        for (position, (attachment, own)) in attachments().enumerate() {
            let texel = shader.types.innermost(attachment.ty).attachment_texel();
            let others = attachments().take(position).chain(located(Storage::Out));
            for (other, _) in others.filter(|(_, it)| it.start < own.end && own.start < it.end) {
                if shader.types.innermost(other.ty).scalar() != texel {
                    let message =
                        "an attachment shares its location only with an output of its type";
                    return Err(error(attachment.span, message).with_label(other.span, "also here"));
                }
            }
        }
        Ok(())
    }

    fn find_payload(&self, classes: &[ExtendedStorage], location: u32) -> Option<Span> {
        classes.iter().find_map(|&it| self.layouts.payloads.get(&(it, Some(location))).copied())
    }

    /// Checks that `argument` is the location of a variable that meets `requirement`.
    #[cold]
    pub(super) fn check_payload_location(
        &self,
        requirement: Requirement,
        argument: NodeId,
    ) -> Result<()> {
        let classes = requirement.located_storage();
        let location = self.constant_integer(argument, "a location")?;
        if u32::try_from(location).is_ok_and(|it| self.find_payload(classes, it).is_some()) {
            return Ok(());
        }
        let message = format!("no `{}` has the location {location}", classes[0].keyword());
        Err(error(self.shader.span(argument), &message))
    }
}
