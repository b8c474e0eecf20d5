"""Reports that are larger than a test could ask of a JVM, grown from one of its threads."""


def multiplied(report, model, count, distinct):
    """Adds threads "worker-N" like `model`. If `distinct`, each has a frame com.acme.TaskN.run of its own."""
    def copy(number):
        own = {"kind": "java", "function": f"com.acme.Task{number}.run", "file": "Task.java", "line": 7}
        frames = [*model["frames"], own] if distinct else model["frames"]
        return {**model, "tid": 5_000_000 + number, "name": f"worker-{number}", "frames": frames}

    return {**report, "threads": [*report["threads"], *map(copy, range(count))]}
