//! Chooses the leaves for a list or a struct, whose members each have a route of their own.

use varve_variant::ScalarType;
use varve_variant::cast::never_fails;
use varve_variant::extract::{Extraction, Mode, Nested, Nesting, Target};

use super::file::{FileNode, Structure};
use super::route::{Group, Route};
use crate::Result;

/// A Variant's group with only what an extraction needs, and without its metadata.
pub struct Projection {
    pub root: FileNode,
    /// Whether some object or array in the projection may have to be rebuilt.
    pub rebuilds: bool,
}

impl Projection {
    pub fn new(route: &Route<'_>, extraction: &Extraction, group: Group<'_>) -> Result<Self> {
        let (Some((nested, start)), Some(typed)) = (route.members(extraction), route.typed) else {
            let rebuilds = route.rebuilds(extraction);
            let root = match (extraction.nested(), route.typed) {
                (Some(nested), Some(typed)) if rebuilds && extraction.mode != Mode::Failures => {
                    let fields = typed.children().iter();
                    let fields = fields.map(|field| of_field(field, nested, route, group));
                    let typed = typed.with_children(fields.collect::<Result<_>>()?);
                    let value = route.needed_value(extraction, group).cloned();
                    route.wrap(
                        route.group().with_children(value.into_iter().chain([typed]).collect()),
                    )
                }
                _ => route.project(extraction, group),
            };
            return Ok(Self { root, rebuilds });
        };
        let is_failures = extraction.mode == Mode::Failures;
        let (mut members, mut rebuilds) = (None, is_failures);
        for (_, member) in nested.members.iter().filter(|(_, member)| !member.is_own_presence()) {
            let own = Self::new(
                &Route::from_group(start, route.metadata, &member.path.0)?,
                member,
                group,
            )?;
            rebuilds |= own.rebuilds;
            members =
                Some(members.map_or_else(|| own.root.clone(), |others| union(&others, &own.root)));
        }
        let mut end = match (&typed.structure, members) {
            (Structure::List(_), Some(members)) => {
                route.group().with_children(vec![typed.with_children(vec![members])])
            }
            (_, Some(members)) => members,
            (_, None) => route.group().with_children(Vec::new()),
        };
        let mut add = |part| end = union(&end, &route.group().with_children(vec![part]));
        if let Some(value) = route
            .needed_value(extraction, group)
            .filter(|_| is_failures || nested.nesting == Nesting::Explode)
        {
            add(value.clone());
        }
        // Some leaf must tell which rows have the container.
        if end.field_named(&typed.name).is_none() {
            end = union(&end, &route.group().with_children(vec![typed.first_branch()]));
        }
        Ok(Self { root: route.wrap(end), rebuilds })
    }
}

/// Projects one field of an object that is exploded or cast to a map. It keeps what tells whether
/// the field is there, and what the members read from it.
fn of_field(
    field: &FileNode,
    nested: &Nested,
    route: &Route<'_>,
    group: Group<'_>,
) -> Result<FileNode> {
    let presence = Extraction { mode: Mode::Present, ..Extraction::WHOLE };
    let mut projected = Route::from_group(field, route.metadata, &[])?.project(&presence, group);
    for (_, member) in &nested.members {
        let own = Route::from_group(field, route.metadata, &member.path.0)?;
        projected = union(&projected, &Projection::new(&own, member, group)?.root);
    }
    Ok(projected)
}

/// Merges two projections of the same node.
fn union(a: &FileNode, b: &FileNode) -> FileNode {
    let mut children = a.children().to_vec();
    for child in b.children() {
        match children.iter_mut().find(|known| known.name == child.name) {
            Some(known) => *known = union(known, child),
            None => children.push(child.clone()),
        }
    }
    a.with_children(children)
}

/// Returns false only if the file's types and statistics prove that every cast succeeds.
pub fn may_fail(route: &Route<'_>, extraction: &Extraction, group: Group<'_>) -> Result<bool> {
    if extraction.takes_value() || extraction.target == Target::Scalar(ScalarType::String) {
        return Ok(false);
    }
    if route.needed_value(extraction, group).is_some() {
        return Ok(true);
    }
    let Some((nested, start)) = route.members(extraction) else {
        let always_works = |typed: &FileNode| match (
            typed.leaf().and_then(|leaf| leaf.leaf_type.as_ref()),
            &extraction.target,
        ) {
            (Some(from), Target::Scalar(to)) => never_fails(from.scalar_type(), *to),
            _ => false,
        };
        return Ok(!route.typed.is_none_or(always_works));
    };
    for (_, member) in &nested.members {
        if may_fail(&Route::from_group(start, route.metadata, &member.path.0)?, member, group)? {
            return Ok(true);
        }
    }
    Ok(false)
}
