"""Works out from a lock program alone which of its threads queue, which are stuck, and what jhang should say."""

from lock_scripts import JAVA_EXCLUSIVE, JAVA_READ_WRITE

# Their owner's second request returns at once, with the lock or with EDEADLK.
KNOW_THEIR_OWNER = ["monitor", *JAVA_EXCLUSIVE, *JAVA_READ_WRITE, "recursive-mutex", "errorcheck-mutex", "rwlock"]


def reachable(edges, start):
    """What one or more edges lead to."""
    found = set()
    frontier = [start]
    while frontier:
        new = edges.get(frontier.pop(), set()) - found
        found |= new
        frontier += new
    return found


def cycles_in(edges):
    """The sets of threads that all wait for each other."""
    reach = {name: reachable(edges, name) for name in edges}
    on_cycles = [name for name in edges if name in reach[name]]
    return {frozenset(other for other in reach[name] if name in reach.get(other, ())) for name in on_cycles}


class Oracle:
    """
    waits      for each thread that queues, all the threads that must get out of its way
    stuck      the threads that never finish
    cycles     the deadlocks that a process's memory proves
    orphans    the threads that provably wait for ever for a lock whose owner has ended
    """

    def __init__(self, program):
        self.locks = program.locks
        self.actors = {actor.name: actor for actor in program.actors}
        self.ended = {actor.name for actor in program.actors if actor.ends}
        self.waits = {}
        for actor in program.actors:
            if actor.request and actor.request.patience != "try" and (blockers := self.blockers(actor)):
                self.waits[actor.name] = blockers

        self.stuck = set(self.endless(self.waits))
        visible = {name: self.waits[name] for name in self.waits if not self.awaits_readers(name, ["rwlock"])}
        proven = self.endless(visible)
        self.cycles = cycles_in(proven)
        self.orphans = {name for name, blockers in proven.items() if blockers & self.ended}

    def kind_wanted(self, name):
        return self.locks.get(self.actors[name].request.target, "thread")

    def is_timed(self, name):
        return self.actors[name].request.patience == "timed"

    def holders(self, lock, mode):
        return {actor.name for actor in self.actors.values() if actor.holds.get(lock) == mode}

    def awaits_readers(self, name, kinds):
        request = self.actors[name].request
        has_readers = bool(self.holders(request.target, "read"))
        return self.kind_wanted(name) in kinds and request.mode == "write" and has_readers

    def blockers(self, actor):
        """Who is in the way of this request, given those that queued before it."""
        target, kind = actor.request.target, self.kind_wanted(actor.name)
        if kind == "thread":
            return {target} - self.ended
        writers, readers = self.holders(target, "write"), self.holders(target, "read")
        if actor.name in writers and kind in KNOW_THEIR_OWNER:
            return set()
        if kind == "robust-mutex":
            return writers - self.ended
        if actor.request.mode == "write":
            return writers | readers
        # glibc lets a reader pass a queued writer. Java does so only for one that holds the lock already.
        if kind == "rwlock" or actor.name in readers:
            return writers
        ahead = {name: self.actors[name].request for name in self.waits}
        return writers | {name for name, other in ahead.items() if other.target == target and other.mode == "write"}

    def endless(self, waits):
        """The waits that are left when everything that can move has moved. An ended thread never does."""
        left = {name: blockers for name, blockers in waits.items() if not self.is_timed(name)}
        while movers := [name for name, blockers in left.items() if not blockers & (left.keys() | self.ended)]:
            for name in movers:
                del left[name]
        return left

    def on_endless_cycles(self):
        return set().union(*cycles_in(self.endless(self.waits)))

    def behind_ended_owners(self):
        return {name for name, blockers in self.waits.items() if blockers & self.ended}

    def grave_kinds(self):
        evidence = {"deadlock": self.cycles, "abandoned": self.orphans}
        return sorted(kind for kind, threads in evidence.items() if threads)

    def verdict(self):
        if not self.stuck:
            return "can finish"
        # glibc does not record an rwlock's readers, so a hang that needs one of them has no proof.
        return " and ".join(self.grave_kinds()) or "stall"

    def is_debatable(self):
        """Whether a thread hangs in a way for which more than one verdict is right."""
        # The record of a Java read hold ends with its thread, unless that was the first reader.
        for name in self.stuck:
            if self.awaits_readers(name, JAVA_READ_WRITE) and self.waits[name] & self.ended:
                return True
        # The kernel refuses to close a cycle of PI mutexes. glibc then sleeps for ever, even if the cycle times out.
        pi_waits = {name: blockers for name, blockers in self.waits.items() if self.kind_wanted(name) == "pi-mutex"}
        return any(len({self.is_timed(name) for name in cycle}) > 1 for cycle in cycles_in(pi_waits))
