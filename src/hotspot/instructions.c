#include "hotspot/instructions.h"

#define HANDLERS_MAX 1024

VECTOR_TYPE(bci_vector, uint32_t);

enum opcode {
	ALOAD = 25,
	ALOAD_0 = 42,
	ALOAD_3 = 45,
	ISTORE = 54,
	ASTORE = 58,
	ISTORE_0 = 59,
	ASTORE_3 = 78,
	IINC = 132,
	IFEQ = 153,
	GOTO = 167,
	JSR = 168,
	RET = 169,
	TABLESWITCH = 170,
	LOOKUPSWITCH = 171,
	IRETURN = 172,
	RETURN = 177,
	GETSTATIC = 178,
	GETFIELD = 180,
	INVOKEVIRTUAL = 182,
	INVOKEINTERFACE = 185,
	ATHROW = 191,
	WIDE = 196,
	IFNULL = 198,
	IFNONNULL = 199,
	GOTO_W = 200,
};

/* Of each opcode, 32 to a line. 0 is for one that is unknown, or whose length varies. */
static const char lengths[] = "11111111111111112323322222111111"
			      "11111111111111111111112222211111"
			      "11111111111111111111111111111111"
			      "11111111111111111111111111111111"
			      "11113111111111111111111113333333"
			      "33333333320011111133333335532311"
			      "33110433550333333333333333331111"
			      "22230023133312";

/* Fixed: the opcodes above 202 are HotSpot's own. One that stands for two instructions replaces only the
 * first byte of the first. */
static uint8_t opcode_at(const struct bytecodes *code, uint32_t bci)
{
	switch (code->bytes[bci]) {
	case 203:
	case 234:
		return GETFIELD;
	case 220 ... 223:
	case 236:
		return ALOAD_0;
	case 227:
		return INVOKEVIRTUAL;
	case 228:
	case 229:
		return LOOKUPSWITCH;
	case 232:
		return RETURN;
	default:
		return code->bytes[bci];
	}
}

/* Fixed: the optional tables are laid out backwards from the end of the record, each followed by its count.
 */
static void read_handlers(struct vm *vm, uint64_t body, struct bytecodes *code)
{
	enum {
		CHECKED_EXCEPTIONS = 0x2,
		HANDLERS = 0x8,
		GENERIC_SIGNATURE = 0x10,
		PARAMETERS = 0x20,
		ANNOTATIONS = 0x780,
	};
	uint16_t flags = vm_short(vm, body, "ConstMethod::_flags._flags|ConstMethod::_flags");
	if (!(flags & HANDLERS))
		return;
	uint64_t end = body + INT64_C(8) * vm_int(vm, body, "ConstMethod::_constMethod_size");
	end -= UINT64_C(8) * __builtin_popcount(flags & ANNOTATIONS) + (flags & GENERIC_SIGNATURE ? 2 : 0);
	if (flags & PARAMETERS)
		end -= 2 + UINT64_C(4) * memory_u16(vm->stable, end - 2);
	if (flags & CHECKED_EXCEPTIONS)
		end -= 2 + UINT64_C(2) * memory_u16(vm->stable, end - 2);

	size_t count = memory_u16(vm->stable, end - 2);
	struct handler handler;
	for (size_t i = 1; i <= MIN(count, HANDLERS_MAX); i++)
		if (memory_read(vm->stable, end - 2 - i * sizeof(handler), &handler, sizeof(handler)) >= 0)
			VECTOR_ADD(&code->handlers, handler);
}

struct bytecodes bytecodes_read(struct vm *vm, uint64_t method)
{
	uint64_t body = vm_pointer(vm, method, "Method::_constMethod");
	struct bytecodes code = {.size = vm_short(vm, body, "ConstMethod::_code_size")};
	code.bytes = xreallocarray(NULL, code.size + 1, 1);
	if (memory_read(vm->stable, body + vm_entry(vm, "ConstMethod"), code.bytes, code.size) < 0)
		code.size = 0;
	read_handlers(vm, body, &code);
	return code;
}

void bytecodes_done(struct bytecodes *code)
{
	free(code->bytes);
	free(code->handlers.items);
}

/* With its highest byte first. What lies past the end is 0. */
static uint32_t number_at(const struct bytecodes *code, uint32_t at, size_t size)
{
	uint32_t number = 0;
	for (size_t i = at; i < at + size; i++)
		number = number << 8 | (i < code->size ? code->bytes[i] : 0);
	return number;
}

/* A switch has its default, then two bounds or a count, and from the fourth word on its other jumps. */
struct jump_table {
	uint32_t start, count, stride, end;
};

static struct jump_table jump_table_at(const struct bytecodes *code, uint32_t bci)
{
	uint32_t start = roundup(bci + 1, 4), second = number_at(code, start + 4, 4);
	if (opcode_at(code, bci) == LOOKUPSWITCH) {
		uint32_t count = MIN(second, code->size);
		return (struct jump_table){start, count, 8, start + 8 + 8 * count};
	}
	uint32_t count = MIN(number_at(code, start + 8, 4) - second + 1, code->size);
	return (struct jump_table){start, count, 4, start + 12 + 4 * count};
}

static uint32_t length_at(const struct bytecodes *code, uint32_t bci)
{
	uint8_t opcode = opcode_at(code, bci);
	if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH)
		return jump_table_at(code, bci).end - bci;
	if (opcode == WIDE)
		return number_at(code, bci + 1, 1) == IINC ? 6 : 4;
	return opcode < sizeof(lengths) - 1 ? lengths[opcode] - '0' : 0;
}

static struct bytecode decode(const struct bytecodes *code, uint32_t bci)
{
	bool wide = code->bytes[bci] == WIDE;
	uint8_t opcode = wide ? number_at(code, bci + 1, 1) : opcode_at(code, bci);
	uint32_t variable = wide ? number_at(code, bci + 2, 2) : number_at(code, bci + 1, 1);
	/* HotSpot has put an index of its own there, with the lowest byte first. */
	uint32_t member = __builtin_bswap16(number_at(code, bci + 1, 2));
	switch (opcode) {
	case ALOAD:
		return (struct bytecode){BYTECODE_LOAD, variable};
	case ALOAD_0 ... ALOAD_3:
		return (struct bytecode){BYTECODE_LOAD, opcode - ALOAD_0};
	case ISTORE ... ASTORE:
		return (struct bytecode){BYTECODE_STORE, variable};
	case ISTORE_0 ... ASTORE_3:
		return (struct bytecode){BYTECODE_STORE, (opcode - ISTORE_0) % 4};
	case GETSTATIC:
		return (struct bytecode){BYTECODE_GET_STATIC, member};
	case GETFIELD:
		return (struct bytecode){BYTECODE_GET_FIELD, member};
	case INVOKEVIRTUAL ... INVOKEINTERFACE:
		return (struct bytecode){BYTECODE_CALL, member};
	default:
		return (struct bytecode){BYTECODE_OTHER};
	}
}

bool bytecode_at(const struct bytecodes *code, uint32_t bci, struct bytecode *ret)
{
	if (bci >= code->size)
		return false;
	*ret = decode(code, bci);
	ret->length = length_at(code, bci);
	return ret->length && ret->length <= code->size - bci;
}

static void add_successors(const struct bytecodes *code, uint32_t bci, struct bci_vector *next)
{
	uint8_t opcode = opcode_at(code, bci);
	if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
		struct jump_table table = jump_table_at(code, bci);
		VECTOR_ADD(next, bci + number_at(code, table.start, 4));
		for (uint32_t i = 0; i < table.count; i++)
			VECTOR_ADD(next, bci + number_at(code, table.start + 12 + i * table.stride, 4));
		return;
	}
	if ((opcode >= IFEQ && opcode <= JSR) || opcode == IFNULL || opcode == IFNONNULL)
		VECTOR_ADD(next, bci + (int16_t)number_at(code, bci + 1, 2));
	if (opcode == GOTO_W)
		VECTOR_ADD(next, bci + number_at(code, bci + 1, 4));
	bool leaves = (opcode >= IRETURN && opcode <= RETURN) || opcode == ATHROW || opcode == RET;
	if (!leaves && opcode != GOTO && opcode != GOTO_W)
		VECTOR_ADD(next, bci + length_at(code, bci));
}

bool bytecodes_will_load(const struct bytecodes *code, uint32_t bci, uint32_t variable)
{
	_cleanup_(arena_done) struct arena arena = {0};
	bool *seen = arena_alloc(&arena, code->size + 1, sizeof(*seen));
	_cleanup_(vector_done) struct bci_vector pending = {0};
	VECTOR_ADD(&pending, bci);
	while (pending.count) {
		uint32_t at = pending.items[--pending.count];
		struct bytecode bytecode;
		if (!bytecode_at(code, at, &bytecode) ||
		    (bytecode.kind == BYTECODE_LOAD && bytecode.operand == variable))
			return true;
		if (TAKE(seen[at], true) || (bytecode.kind == BYTECODE_STORE && bytecode.operand == variable))
			continue;
		add_successors(code, at, &pending);
		FOREACH (handler, code->handlers)
			if (at >= handler->start && at < handler->end &&
			    !seen[MIN(handler->target, code->size)])
				VECTOR_ADD(&pending, handler->target);
	}
	return false;
}
