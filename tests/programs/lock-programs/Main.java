import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Runs lock programs, which it reads a line at a time:
 *
 *   lock NAME KIND       a lock or a future
 *   actor NAME STEP...   a thread of a staged program; they make their requests in the order of these lines
 *   round NAME STEP...   one of the rounds that a thread of a churning program repeats
 *   start                answers "started" and the actors that queued
 *   finish NAME...       lets go, waits for these actors, and answers "finished" and the actors still queued
 */
public class Main {
    private final Map<String, Resource> resources = new ConcurrentHashMap<>();
    private final List<Actor> actors = new ArrayList<>();
    private final Map<String, Churner> churners = new LinkedHashMap<>();

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        Main program = new Main();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            List<String> words = Arrays.asList(line.split(" "));
            program.obey(words.get(0), words.subList(1, words.size()));
            if (words.get(0).equals("finish"))
                program = new Main();
        }
        System.exit(0);
    }

    private void obey(String command, List<String> words) throws InterruptedException {
        switch (command) {
        case "lock":
            resources.put(words.get(0), Resource.create(words.get(1)));
            break;
        case "actor":
            actors.add(new Actor(words.get(0), stepsAfterName(words), resources));
            break;
        case "round":
            churners.computeIfAbsent(words.get(0), name -> new Churner(name, resources))
                    .rounds.add(stepsAfterName(words));
            break;
        case "start":
            System.out.println("started " + String.join(" ", start()));
            break;
        case "finish":
            System.out.println("finished " + String.join(" ", finish(words)));
            break;
        default:
            throw new IllegalArgumentException(command);
        }
    }

    private static List<Step> stepsAfterName(List<String> words) {
        return words.stream().skip(1).map(Step::new).collect(Collectors.toList());
    }

    private List<String> start() throws InterruptedException {
        for (Churner churner : churners.values())
            churner.start();
        actors.forEach(Actor::takeHolds);
        List<String> queued = new ArrayList<>();
        for (Actor actor : actors) {
            if (actor.makeRequest())
                queued.add(actor.name);
        }
        return queued;
    }

    private List<String> finish(List<String> awaited) throws InterruptedException {
        churners.values().forEach(Churner::askToStop);
        for (Churner churner : churners.values())
            churner.awaitEnd();
        actors.forEach(Actor::cancelTimedWait);
        actors.forEach(Actor::dismiss);
        for (Actor actor : actors) {
            if (awaited.contains(actor.name))
                actor.awaitEnd();
        }
        return actors.stream().filter(Actor::isLeftQueued).map(actor -> actor.name).collect(Collectors.toList());
    }
}
