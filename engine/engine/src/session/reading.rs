//! Reads instances in parts, so that a large value costs only what is looked at.

use tenon_schema::{
    Element, Entity, Excerpt, ExcerptRequest, Fault, FaultCause, LayoutError, Path, Value,
    count_values, unpack_value,
};

use super::{Faulted, Session};

impl Session {
    /// What an instance shows in place of the usual form, if it lays that out itself.
    pub fn lay_out(&mut self, entity: Entity, position: usize) -> Faulted<Option<Vec<Element>>> {
        let instance = self
            .instance(entity, position)
            .filter(|_| self.context.lays_out);
        let Some((guest_index, instance)) = instance else {
            return Ok(None);
        };
        let nodes = self.with_guest(guest_index, |guest, scene| guest.lay_out(scene, instance))?;
        Ok(nodes.map(|nodes| {
            Element::from_nodes(nodes).unwrap_or_else(|LayoutError(cause)| {
                let text = format!("Its own layout cannot be shown: {cause}.");
                vec![Element::Label(text), Element::Attributes]
            })
        }))
    }

    /// Has every instance show the usual form from now on.
    pub fn stop_laying_out(&mut self) {
        self.context.lays_out = false;
    }

    /// Whether an entity has a component, or [`Entity::NONE`] a resource or a menu plugin.
    pub fn has(&mut self, entity: Entity, position: usize) -> Faulted<bool> {
        Ok(self.read(entity, position, Vec::new())?.is_some()
            || self.get(entity, position, false)?.is_some())
    }

    /// Answers each request, with `None` for a part that is not there.
    ///
    /// There are no answers if there is no such instance, or if only [`Session::get`] can read it.
    pub fn read(
        &mut self,
        entity: Entity,
        position: usize,
        requests: Vec<ExcerptRequest>,
    ) -> Faulted<Option<Vec<Option<Excerpt>>>> {
        let Some((guest_index, instance)) = self.instance(entity, position) else {
            return Ok(None);
        };
        let fields = &self.context.catalog.types()[position].fields;
        let attribute = |request: &ExcerptRequest| {
            let is_it = |name| request.page.is_none() && request.path == Path::field(name);
            fields.iter().position(|field| is_it(&field.name))
        };
        let attributes: Vec<_> = requests.iter().map(attribute).collect();
        let answers = self.with_guest(guest_index, |guest, scene| {
            guest.read(scene, instance, requests)
        })?;
        let answered = attributes.into_iter().zip(answers.iter().flatten());
        let whole = answered.filter_map(|(attribute, answer)| {
            let excerpt = answer.as_ref().filter(|excerpt| excerpt.cuts.is_empty())?;
            Some((attribute?, &excerpt.value))
        });
        self.check_values(position, whole)?;
        Ok(answers)
    }

    /// All of one field that [`Session::read`] has cut, unless it is made of more than `values_left`
    /// values. Those are taken off. The attributes come first, then the runtime state.
    pub fn read_whole(
        &mut self,
        entity: Entity,
        position: usize,
        column: usize,
        values_left: &mut usize,
    ) -> Faulted<Option<Value>> {
        let descriptor = self.context.catalog.types()[position].clone();
        let field = descriptor.columns().nth(column);
        let Some(((guest_index, instance), field)) = self.instance(entity, position).zip(field)
        else {
            return Ok(None);
        };
        let (shape, definitions) = (&field.shape, &descriptor.definitions);
        self.with_guest(guest_index, |guest, scene| {
            let bytes = guest.read_packed(scene, instance, column as u32)?;
            let count = |bytes| count_values(shape, definitions, bytes, *values_left);
            let Some((mut bytes, count)) = bytes.as_deref().and_then(|it| Some((it, count(it)?)))
            else {
                return Ok(None);
            };
            *values_left -= count;
            let value = unpack_value(shape, definitions, &mut bytes);
            (value.map(Some)).map_err(|error| Fault::new(FaultCause::Invalid, error))
        })
    }
}
