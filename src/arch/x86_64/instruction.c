#include "arch/x86_64/instruction.h"

#define INSTRUCTION_MAX 15

/* What follows each opcode.
 *   .  nothing          m  ModRM            p  it is a prefix     x  it is refused
 *   b  a byte           B  ModRM and b      w  two bytes          a  a 64-bit address
 *   z  2 or 4 bytes     Z  ModRM and z      v  2, 4 or 8 bytes    t  ModRM, and for "test" b or z */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxxmmmmbzxxmmmmbzxx"
				     "mmmmbzpxmmmmbzpxmmmmbzpxmmmmbzpx"
				     "xxxxxxxxxxxxxxxx................"
				     "xxxmppppzZbB....bbbbbbbbbbbbbbbb"
				     "BZxBmmmmmmmmmmmm..........x....."
				     "aaaa....bz......bbbbbbbbvvvvvvvv"
				     "BBw.xxBZx.xxxxxxmmmmxxx.mmmmmmmm"
				     "bbbbbbbbzzxb....pxppx.tt......mm";
static const char two_byte_forms[] = "mmmmx.....xxxmxxmmmmmmmmmmmmmmmm"
				     "mmmmxxxxmmmmmmmm......x.xxxxxxxx"
				     "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
				     "zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm"
				     "...mBmxx...mBmmmmmmmmmmmmmBmmmmm"
				     "mmBmBBBm........mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmx";

enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8,
};

/* The prefixes of vector instructions. */
enum {
	VEX_SHORT = 0xc5,
	VEX_LONG = 0xc4,
	EVEX = 0x62,
};

struct reader {
	/* Twice the size, so that the longest run of prefixes still leaves room for the rest. */
	uint8_t bytes[2 * INSTRUCTION_MAX + 2];
	unsigned at, rex;
	bool narrow; /* its operands have 16 bits */
};

static uint8_t next_byte(struct reader *reader)
{
	return reader->bytes[reader->at++];
}

static int64_t next_signed(struct reader *reader, unsigned size)
{
	uint64_t value = 0, sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
	memcpy(&value, reader->bytes + reader->at, size);
	reader->at += size;
	return (int64_t)((value ^ sign) - sign);
}

static char form_in_map(unsigned map, uint8_t opcode)
{
	switch (map) {
	case 1:
		return two_byte_forms[opcode];
	case 2:
	case 5:
	case 6:
		return 'm';
	case 3:
		return 'B';
	default:
		return 'x';
	}
}

/* Skips the rest of the prefix, and returns the opcode map that it names. */
static unsigned read_vector_prefix(struct reader *reader, uint8_t first)
{
	uint8_t second = next_byte(reader);
	if (first == VEX_SHORT)
		return 1;
	reader->at += first == VEX_LONG ? 1 : 2;
	return second & 7;
}

/* The map that the byte after 0x0f leads to. */
static unsigned escaped_map(uint8_t byte)
{
	if (byte == 0x38)
		return 2;
	return byte == 0x3a ? 3 : 1;
}

/* Returns the form of the operands. */
static char read_opcode(struct reader *reader, struct instruction *ret)
{
	uint8_t byte = next_byte(reader);
	for (; one_byte_forms[byte] == 'p' && reader->at < INSTRUCTION_MAX; byte = next_byte(reader)) {
		reader->narrow |= byte == 0x66;
		ret->locked |= byte == 0xf0;
	}
	if (byte >> 4 == 4) {
		reader->rex = byte;
		byte = next_byte(reader);
	}

	if (byte == VEX_SHORT || byte == VEX_LONG || byte == EVEX) {
		unsigned map = read_vector_prefix(reader, byte);
		ret->opcode = OPCODE_VECTOR;
		return form_in_map(map, next_byte(reader));
	}
	if (byte != 0x0f) {
		ret->opcode = byte;
		return one_byte_forms[byte];
	}
	byte = next_byte(reader);
	unsigned map = escaped_map(byte);
	byte = map == 1 ? byte : next_byte(reader);
	ret->opcode = map << 8 | byte;
	return form_in_map(map, byte);
}

static int extend(const struct reader *reader, int number, unsigned rex_bit)
{
	return (number & 7) | (reader->rex & rex_bit ? 8 : 0);
}

static void read_modrm(struct reader *reader, struct instruction *ret)
{
	uint8_t modrm = next_byte(reader), mode = modrm >> 6;
	ret->reg = extend(reader, modrm >> 3, REX_R);
	ret->rm = mode == 3 ? extend(reader, modrm, REX_B) : OPERAND_NONE;
	if (mode == 3)
		return;

	bool has_sib = (modrm & 7) == 4;
	uint8_t last = has_sib ? next_byte(reader) : modrm;
	ret->indexed = has_sib && extend(reader, last >> 3, REX_X) != OPERAND_SP;
	bool baseless = mode == 0 && (last & 7) == 5;
	ret->base = ret->indexed || baseless ? OPERAND_NONE : extend(reader, last, REX_B);
	ret->displacement = next_signed(reader, baseless || mode == 2 ? 4 : mode);
}

static unsigned immediate_size(const struct reader *reader, const struct instruction *instruction, char form)
{
	unsigned full = reader->narrow && !instruction->wide ? 2 : 4;
	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'z':
	case 'Z':
		return full;
	case 'v':
		return instruction->wide ? 8 : full;
	case 'a':
		return 8;
	case 't':
		if ((instruction->reg & 7) > 1)
			return 0;
		return instruction->opcode & 1 ? full : 1;
	default:
		return 0;
	}
}

bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret)
{
	struct reader reader = {0};
	*ret = (struct instruction){.reg = OPERAND_NONE, .base = OPERAND_NONE};
	if (memory_read(memory, address, reader.bytes, INSTRUCTION_MAX) < 0)
		return false;

	char form = read_opcode(&reader, ret);
	if (form == 'x' || form == 'p')
		return false;
	ret->wide = reader.rex & REX_W;
	if (strchr("mBZt", form))
		read_modrm(&reader, ret);
	else
		ret->rm = extend(&reader, (int)ret->opcode, REX_B);
	ret->immediate = next_signed(&reader, immediate_size(&reader, ret, form));
	ret->length = reader.at;
	return ret->length <= INSTRUCTION_MAX;
}

enum flow instruction_flow(const struct instruction *instruction)
{
	int operation = instruction->reg & 7;
	switch (instruction->opcode) {
	case 0x70 ... 0x7f:
	case OPCODE_0F(0x80)... OPCODE_0F(0x8f):
		return FLOW_BRANCH;
	case 0x85: /* test */
		return instruction->rm == OPERAND_NONE ? FLOW_POLL : FLOW_ON;
	case 0xc3:
		return FLOW_RETURN;
	case 0xe8:
		return FLOW_CALL;
	case 0xe9:
	case 0xeb:
		return FLOW_JUMP;
	case 0xff:
		if (operation == 2)
			return FLOW_CALL;
		return operation == 4 ? FLOW_COMPUTED_JUMP : FLOW_ON;
	default:
		return FLOW_ON;
	}
}
