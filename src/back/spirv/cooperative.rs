//! Cooperative matrices, and the layouts and views of the tensors that they are loaded from.

use spirv::{Capability, CooperativeMatrixOperands as Product, Decoration, Op as Opcode};

use super::capability::newer;
use super::lvalue::Lvalue;
use super::module::{Id, NO_ID};
use super::{Emitter, Typed};
use crate::dialect::Extension;
use crate::tree::{Builtin, Direction, Length, NodeId, Scalar, Template, Type};

// The bits of `Tensor Addressing Operands`.
const TENSOR_VIEW: u32 = 1;
const DECODE_FUNCTION: u32 = 2;
const DECODE_VECTOR_FUNCTION: u32 = 4;
/// The decoration `CooperativeMatrixTransposeEXT`, which the `spirv` crate does not have.
const TRANSPOSE_DECORATION: u32 = 5440;

/// What NVIDIA's second extension and its standard successor both have.
#[derive(Clone, Copy)]
enum Addition {
    Reductions,
    PerElement,
    Conversions,
}

impl Emitter<'_> {
    /// Writes the type of a cooperative matrix, a long vector, or a tensor layout or view.
    pub(super) fn template_type(&mut self, ty: Type, template: Template) -> Id {
        let mut operands = Vec::from_iter(ty.component().map(|scalar| self.ty(Type::of(scalar))));
        for (position, &parameter) in self.shader.types.parameters(ty).iter().enumerate() {
            operands.push(match (template, position, parameter) {
                (Template::TensorView, 1, Length::Fixed(flag)) => self.boolean(flag != 0),
                _ => self.array_length(parameter).map_or(NO_ID, |number| number.id),
            });
        }
        let (opcode, capability) = match template {
            Template::CooperativeMatrix => {
                self.require_matrices_of(ty.stand_in());
                // A matrix that a work group shares must come after the size of the group.
                if self.shader.properties.work_group_ids().iter().any(Option::is_some) {
                    self.work_group_size();
                }
                (Opcode::TypeCooperativeMatrixKHR, Capability::CooperativeMatrixKHR)
            }
            Template::Vector => (Opcode::TypeVectorIdEXT, Capability::LongVectorEXT),
            Template::TensorLayout => (Opcode::TypeTensorLayoutNV, Capability::TensorAddressingNV),
            Template::TensorView => (Opcode::TypeTensorViewNV, Capability::TensorAddressingNV),
        };
        self.module.require(capability);
        self.module.shared_type(opcode, &operands)
    }

    fn require_matrices_of(&mut self, component: Type) {
        match component.scalar() {
            Some(Scalar::BFloat16) => self.module.require(Capability::BFloat16CooperativeMatrixKHR),
            Some(Scalar::FloatE5M2 | Scalar::FloatE4M3) => {
                self.module.require(Capability::Float8CooperativeMatrixEXT);
            }
            _ => {}
        }
    }

    fn uses_nvidia_additions(&self) -> bool {
        self.shader.dialect.extensions.contains(Extension::NV_cooperative_matrix2)
    }

    fn require_addition(&mut self, addition: Addition) {
        let is_nvidia = self.uses_nvidia_additions();
        self.module.require_extension(if is_nvidia {
            "SPV_NV_cooperative_matrix2"
        } else {
            "SPV_EXT_cooperative_matrix_maintenance1"
        });
        self.module.require_number(match addition {
            Addition::Reductions => Capability::CooperativeMatrixReductionsNV as u32,
            Addition::PerElement => Capability::CooperativeMatrixPerElementOperationsNV as u32,
            Addition::Conversions if is_nvidia => Capability::CooperativeMatrixConversionsNV as u32,
            Addition::Conversions => newer::COOPERATIVE_MATRIX_CONVERSIONS,
        });
    }

    /// The cooperative matrix of type `ty` that a constructor makes of `argument`.
    pub(super) fn construct_matrix(&mut self, ty: Type, argument: Typed) -> Id {
        if argument.ty.is_scalar() {
            let element = self.convert_to(argument, ty.stand_in());
            let start = self.stack_top();
            self.push(element);
            return self.composite(ty, start);
        }
        let types = &self.shader.types;
        if types.parameters(ty) != types.parameters(argument.ty) {
            self.require_addition(Addition::Conversions);
            if ty.component() == argument.ty.component() {
                return self.emit(Opcode::CooperativeMatrixConvertNV, ty, &[argument.id]);
            }
        }
        self.convert_to(argument, ty)
    }

    /// How many elements of a matrix of type `ty` each invocation holds.
    pub(super) fn matrix_length(&mut self, ty: Type) -> Typed {
        let ty = self.ty(ty);
        let id = self.emit(Opcode::CooperativeMatrixLengthKHR, Type::UINT, &[ty]);
        Typed { id, ty: Type::UINT }
    }

    /// Writes the call `node` of `function`, if that is about cooperative matrices and its
    /// declaration names no instruction.
    pub(super) fn cooperative_function(&mut self, node: NodeId, function: Builtin) -> Option<Id> {
        let shader = self.shader;
        let arguments = shader.children(node);
        match function {
            Builtin::CoopMatReduceEXT => self.require_addition(Addition::Reductions),
            Builtin::CoopMatPerElementEXT => self.require_addition(Addition::PerElement),
            _ => {}
        }
        Some(match function {
            Builtin::CoopMatLoad => self.load_matrix(shader.operands(node)),
            Builtin::CoopMatStore => self.store_matrix(shader.operands(node)),
            Builtin::CoopMatMulAdd => self.matrix_product(arguments),
            Builtin::CoopMatTransposeEXT => self.transpose_matrix(shader.operands(node)),
            Builtin::CoopMatLoadTensorNV => self.access_tensor(node, Direction::In),
            Builtin::CoopMatStoreTensorNV => self.access_tensor(node, Direction::Out),
            Builtin::CreateTensorLayoutNV => {
                self.emit(Opcode::CreateTensorLayoutNV, shader.ty(node), &[])
            }
            Builtin::CreateTensorViewNV => {
                self.emit(Opcode::CreateTensorViewNV, shader.ty(node), &[])
            }
            Builtin::SaturatedConvertEXT => self.saturated_conversion(shader.operands(node)),
            _ => return None,
        })
    }

    fn first_element(&mut self, buffer: NodeId, element: NodeId) -> Lvalue {
        let array = self.lvalue(buffer);
        let index = self.value(element);
        self.element_of(&array, index)
    }

    fn load_matrix(&mut self, [matrix, buffer, element, stride, layout]: [NodeId; 5]) -> Id {
        let target = self.lvalue(matrix);
        let first = self.first_element(buffer, element);
        let stride = self.value(stride);
        let mut operands = vec![first.pointer, self.require_constant(layout, "a layout"), stride];
        operands.extend(self.memory_operands(&first, Direction::In).words());
        let loaded = self.emit(Opcode::CooperativeMatrixLoadKHR, target.ty, &operands);
        self.store(&target, loaded);
        NO_ID
    }

    fn store_matrix(&mut self, [matrix, buffer, element, stride, layout]: [NodeId; 5]) -> Id {
        let matrix = self.value(matrix);
        let first = self.first_element(buffer, element);
        let stride = self.value(stride);
        let head = [first.pointer, matrix, self.require_constant(layout, "a layout"), stride];
        let memory = self.memory_operands(&first, Direction::Out);
        self.module.body.push_joined(Opcode::CooperativeMatrixStoreKHR, &head, memory.words());
        NO_ID
    }

    fn matrix_product(&mut self, arguments: &[NodeId]) -> Id {
        const IF_SIGNED: [Product; 3] = [
            Product::MATRIX_A_SIGNED_COMPONENTS_KHR,
            Product::MATRIX_B_SIGNED_COMPONENTS_KHR,
            Product::MATRIX_C_SIGNED_COMPONENTS_KHR
                .union(Product::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
        ];
        let shader = self.shader;
        let (matrices, stated) = arguments.split_at(IF_SIGNED.len());
        let mut mask = stated.first().and_then(|&mask| shader.integer(mask)).unwrap_or(0) as u32;
        for (&matrix, flag) in matrices.iter().zip(IF_SIGNED) {
            if shader.ty(matrix).component().is_some_and(Scalar::is_signed) {
                mask |= flag.bits();
            }
        }
        let start = self.push_values(matrices);
        if mask != 0 {
            self.push(mask);
        }
        let ty = self.ty(shader.ty(matrices[2]));
        self.emit_stack(Opcode::CooperativeMatrixMulAddKHR, ty, start)
    }

    fn transpose_matrix(&mut self, [result, matrix]: [NodeId; 2]) -> Id {
        self.require_addition(Addition::Conversions);
        let target = self.lvalue(result);
        let matrix = self.typed(matrix);
        let transposed = if self.uses_nvidia_additions() {
            self.emit(Opcode::CooperativeMatrixTransposeNV, target.ty, &[matrix.id])
        } else {
            let converted = self.construct_matrix(target.ty, matrix);
            self.module.decorations.push(Opcode::Decorate, &[converted, TRANSPOSE_DECORATION]);
            converted
        };
        self.store(&target, transposed);
        NO_ID
    }

    /// Reads (`In`) a matrix from a tensor, or writes one to it.
    fn access_tensor(&mut self, call: NodeId, direction: Direction) -> Id {
        let shader = self.shader;
        let [matrix, buffer, element, layout] = shader.operands(call);
        self.module.require(Capability::CooperativeMatrixTensorAddressingNV);
        let target = (direction == Direction::In).then(|| self.lvalue(matrix));
        let matrix = match &target {
            Some(target) => self.load(target),
            None => self.value(matrix),
        };
        let first = self.first_element(buffer, element);
        let mut operands = vec![first.pointer, matrix, self.value(layout)];
        operands.extend(self.memory_operands(&first, direction).required_words());

        let mask = operands.len();
        operands.push(0);
        for &argument in &shader.children(call)[4..] {
            operands[mask] |= if shader.ty(argument) != Type::FUNCTION {
                TENSOR_VIEW
            } else if operands[mask] & DECODE_FUNCTION == 0 {
                self.module.require(Capability::CooperativeMatrixBlockLoadsNV);
                DECODE_FUNCTION
            } else {
                self.module.require_number(newer::COOPERATIVE_MATRIX_DECODE_VECTOR);
                DECODE_VECTOR_FUNCTION
            };
            operands.push(self.value(argument));
        }
        match target {
            Some(target) => {
                let loaded = self.emit(Opcode::CooperativeMatrixLoadTensorNV, target.ty, &operands);
                self.store(&target, loaded);
            }
            None => self.module.body.push(Opcode::CooperativeMatrixStoreTensorNV, &operands),
        }
        NO_ID
    }

    /// Converts to an 8-bit float, where too large a number becomes the largest.
    fn saturated_conversion(&mut self, [result, value]: [NodeId; 2]) -> Id {
        let ty = self.shader.ty(result);
        let target = self.lvalue(result);
        let value = self.typed(value);
        let is_float_8 =
            |ty: Type| matches!(ty.component(), Some(Scalar::FloatE5M2 | Scalar::FloatE4M3));
        let are_matrices = ty.is_cooperative_matrix() && value.ty.is_cooperative_matrix();
        // The use of a matrix, which is its last parameter, may change.
        let shape = |matrix| self.shader.types.parameters(matrix).split_last().map(|(_, it)| it);
        let has_same_shape = value.ty.with_scalar(Scalar::Bool) == ty.with_scalar(Scalar::Bool)
            || are_matrices && shape(ty) == shape(value.ty);
        if !is_float_8(ty) || value.ty.component() == ty.component() || !has_same_shape {
            let message = "this converts to an 8-bit float, from another type of the same shape";
            return self.reject(self.shader.span(result), message);
        }
        let converted = if are_matrices {
            self.construct_matrix(ty, value)
        } else {
            self.convert_to(value, ty)
        };
        let saturates = Decoration::SaturatedToLargestFloat8NormalConversionEXT;
        self.module.decorate(converted, saturates, &[]);
        self.store(&target, converted);
        NO_ID
    }
}
