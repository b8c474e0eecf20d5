"""Draws random lock programs."""

from lock_oracle import Oracle, cycles_in
from lock_scripts import JAVA_EXCLUSIVE, JAVA_READ_WRITE, MUTEXES, READ_WRITE, Actor, Program, Request

JAVA_KINDS = ["monitor", "monitor", *JAVA_EXCLUSIVE, *JAVA_READ_WRITE]
NATIVE_KINDS = [*MUTEXES, "rwlock", "rwlock"]
PALETTES = [JAVA_KINDS, NATIVE_KINDS, JAVA_KINDS + NATIVE_KINDS, [*JAVA_READ_WRITE, "monitor", "mutex"]]
FREED_BY_THREAD_END = ["monitor", "future"]
ENDINGS = ["spin", "spin", "yield", "nap", "safepoint"]
HANDOVERS = ["via-future", "via-future", "via-join", "via-condition", "via-notify"]


def draw_locks(random, count, extra_kinds=()):
    kinds = [*random.choice(PALETTES), *extra_kinds]
    return {f"L{number}": random.choice(kinds) for number in range(count)}


def draw_mode(random, kind, read_share):
    return "read" if kind in READ_WRITE and random.random() < read_share else "write"


def deal_holds(random, locks, actors):
    """Each lock goes to one writer or to a few readers, so that no hold has to wait."""
    for lock, kind in locks.items():
        mode = draw_mode(random, kind, 0.7)
        able = [actor for actor in actors if not (actor.ends and kind in FREED_BY_THREAD_END)]
        count = random.randint(1, min(3, len(able))) if mode == "read" else 1
        for actor in random.sample(able, count):
            actor.holds[lock] = mode


def draw_request(random, locks, actors, actor):
    if random.random() < 0.1:
        targets = [other.name for other in actors]
    else:
        targets = list(locks)
    # A thread that waits for itself is the easiest deadlock to draw, and would crowd out the others.
    foreign = [target for target in targets if target not in actor.holds and target != actor.name]
    if not foreign and random.random() < 0.8:
        return None
    target = random.choice(foreign if foreign and random.random() < 0.95 else targets)
    kind = locks.get(target)
    patience = "untimed" if kind == "monitor" else random.choices(["untimed", "timed", "try"], [7, 2, 1])[0]
    return Request(target, draw_mode(random, kind, 0.45), patience)


def draw_staged(random):
    actors = [Actor(f"t{number}", {}) for number in range(random.randint(2, 7))]
    if random.random() < 0.25:
        random.choice(actors).ends = True
    locks = draw_locks(random, random.randint(2, len(actors) + 1), ["future"])
    deal_holds(random, locks, actors)
    for actor in actors:
        if not actor.ends and random.random() < 0.88:
            actor.request = draw_request(random, locks, actors, actor)
    return Program(locks, actors=actors)


def threads_on(cycles):
    return set().union(*cycles)


def plain_contention(oracle):
    return not oracle.stuck and oracle.waits


def timed_cycle(oracle):
    return not oracle.stuck and cycles_in(oracle.waits)


def reader_behind_timed_writer(oracle):
    """A cycle whose only timed waits are writers that others merely queue behind."""
    if oracle.stuck:
        return False
    for cycle in cycles_in(oracle.waits):
        timed = [name for name in cycle if oracle.is_timed(name)]
        held = {lock for name in timed for lock in oracle.actors[name].holds}
        if len(cycle) > 1 and all(oracle.awaits_readers(name, JAVA_READ_WRITE) for name in timed):
            if not any(oracle.actors[name].request.target in [*held, *timed] for name in cycle):
                return True
    return False


def timed_wait_for_ended_owner(oracle):
    return not oracle.stuck and oracle.behind_ended_owners()


def deadlock(oracle):
    return oracle.cycles


def long_deadlock(oracle):
    return any(len(cycle) >= 3 for cycle in oracle.cycles)


def deadlock_through_one_of_several_readers(oracle):
    writers = [name for name in threads_on(oracle.cycles) if oracle.awaits_readers(name, JAVA_READ_WRITE)]
    return any(len(oracle.waits[name]) > 1 for name in writers)


def deadlock_through_queued_reader(oracle):
    requests = [oracle.actors[name].request for name in threads_on(oracle.cycles)]
    return any(request.mode == "read" and oracle.holders(request.target, "read") for request in requests)


def abandoned_lock(oracle):
    return oracle.orphans


def deadlock_through_pthread_reader(oracle):
    return oracle.verdict() == "stall" and oracle.on_endless_cycles()


# Chance alone seldom draws the hard cases, so each program is drawn again until it has the shape whose turn it is.
SHAPES = [
    plain_contention,
    timed_cycle,
    reader_behind_timed_writer,
    timed_wait_for_ended_owner,
    deadlock,
    timed_cycle,
    long_deadlock,
    deadlock_through_one_of_several_readers,
    deadlock_through_queued_reader,
    abandoned_lock,
    deadlock_through_pthread_reader,
    deadlock,
]


def staged_program(random, shape):
    while True:
        program = draw_staged(random)
        oracle = Oracle(program)
        if shape(oracle) and not oracle.is_debatable():
            return program


def draw_round(random, locks):
    """Nested steps. Only a lock that comes after all that are held may be waited for without a timeout."""
    order = list(locks)
    highest_held = -1
    steps = []
    pause = []
    for rank in random.choices(range(len(order)), k=random.randint(1, 4)):
        lock, kind = order[rank], locks[order[rank]]
        in_order = rank > highest_held
        if kind == "monitor" and not in_order:
            continue
        if kind == "monitor" or (in_order and random.random() < 0.85):
            patience = "untimed"
        elif kind == "pi-mutex":
            patience = "try"  # see Oracle.is_debatable
        else:
            patience = random.choice(["timed", "timed", "try"])
        steps.append(f"take:{Request(lock, draw_mode(random, kind, 0.5), patience, random.choice([1, 5, 30]))}")
        highest_held = max(highest_held, rank)
        # A pause ends by taking its lock again, without a timeout.
        pause = [f"pause:{lock}"] if in_order and kind in ["monitor", *JAVA_EXCLUSIVE] else []
    if random.random() < 0.5:
        # Another thread does the rest while this one waits, so the order of the locks holds for the two as one.
        steps.insert(random.randint(0, len(steps)), random.choice(HANDOVERS))
        if steps[-1] in HANDOVERS:
            pause = []
    hammers = [f"hammer:{lock}" for lock in order[highest_held + 1:] if locks[lock] in MUTEXES]
    return [*steps, random.choice(ENDINGS + pause * 2 + hammers * 2)]


def churning_program(random):
    locks = draw_locks(random, random.randint(2, 6))
    threads = [f"t{number}" for number in range(random.randint(2, 7))]
    rounds = [(thread, draw_round(random, locks)) for thread in threads for _ in range(random.randint(1, 3))]
    return Program(locks, rounds=rounds)
