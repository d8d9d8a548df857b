# Adds the calls that `as`, beside this file, describes. runtime/instructions.c receives them.

# Its numbers for the instructions.
BEGIN { ADD = 0; EXCHANGE = 1; COMPARE = 2; OTHER = 3; FENCE = 4; SPIN_HINT = 5 }

function trimmed(text) { gsub(/^[ \t]+|[ \t]+$/, "", text); return text }

function bytes_of(name, source) {
  if (source ~ /^%([a-d][lh]|[sd]il|[sb]pl|r[0-9]+b)$/) return 1
  if (source ~ /^%([a-d]x|[sd]i|[sb]p|r[0-9]+w)$/) return 2
  if (source ~ /^%(e..|r[0-9]+d)$/) return 4
  if (source ~ /^%/ || name ~ /(q|8b|16b)$/) return 8
  return name ~ /b$/ && name != "sub" ? 1 : name ~ /w$/ ? 2 : 4
}

function whole_register(name) {
  if (name ~ /^%r[0-9]/) { sub(/[bwd]$/, "", name); return name }
  sub(/^%[er]?/, "", name)
  return "%r" (name ~ /^[a-d][lh]$/ ? substr(name, 1, 1) "x" : substr(name, 1, 2))
}

# It steps over the red zone, and changes no register and no flag.
function hook(instruction, bytes, memory, operand) {
  print "leaq -128(%rsp), %rsp; pushq %rdi; pushq %rsi; pushq " operand
  if (memory != "") print "leaq " memory ", %rdi"
  print "movl $" (bytes * 256 + instruction) ", %esi"
  print "call *shmlab_before_instruction@GOTPCREL(%rip)"
  print "leaq 8(%rsp), %rsp; popq %rsi; popq %rdi; leaq 128(%rsp), %rsp"
}

function hook_locked(name, operands,    source, memory, instruction, operand) {
  memory = operands
  if (match(operands, /^[%$][^,:(]*,/)) {
    source = trimmed(substr(operands, 1, RLENGTH - 1))
    memory = trimmed(substr(operands, RLENGTH + 1))
  } else if (match(operands, /,[ \t]*%[a-z0-9]+$/)) {
    source = trimmed(substr(operands, RSTART + 1))
    memory = substr(operands, 1, RSTART - 1)
  }
  if (memory ~ /^%[a-z0-9]+$/) return
  if (memory ~ /%rsp|%[fg]s:/) return hook(FENCE, 0, "", "$0")
  operand = source ~ /^%/ ? whole_register(source) : source ~ /^\$-?[0-9]$/ ? source : "$0"
  instruction = name ~ /^x?add/ ? ADD : name ~ /^xchg/ ? EXCHANGE : OTHER
  if (name ~ /^cmpxchg[bwlq]?$/) instruction = COMPARE
  if (name ~ /^(inc|dec)/) { instruction = ADD; operand = name ~ /^inc/ ? "$1" : "$-1" }
  hook(instruction, bytes_of(name, source), memory, operand)
}

# A prefix may stand alone, on the line before its instruction.
function statement(text,    name) {
  while (match(text, /^[A-Za-z0-9_.$]+:/)) {
    print substr(text, 1, RLENGTH)
    text = trimmed(substr(text, RLENGTH + 1))
  }
  if (match(text, /^(lock|rep)([ \t]+|$)/)) {
    prefix = trimmed(substr(text, 1, RLENGTH))
    text = substr(text, RLENGTH + 1)
  }
  if (text == "") return
  name = text
  sub(/[ \t].*/, "", name)
  if (prefix == "lock" || name ~ /^xchg/) hook_locked(name, trimmed(substr(text, length(name) + 1)))
  if (name == "mfence") hook(FENCE, 0, "", "$0")
  if (name == "pause" || (prefix == "rep" && name == "nop")) hook(SPIN_HINT, 0, "", "$0")
  print prefix " " text
  prefix = ""
}

prefix == "" && (/"/ || !/(^|[ \t;:])(lock|rep|xchg[bwlq]?|mfence|pause)([ \t;]|$)/) { print; next }

{
  sub(/#.*/, "")
  count = split($0, statements, ";")
  for (i = 1; i <= count; i++) statement(trimmed(statements[i]))
}
