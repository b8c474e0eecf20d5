import java.util.Locale;

/** One word of a script: VERB:TARGET:MODE:PATIENCE:MILLISECONDS, of which any tail may be left out. */
final class Step {
    enum Patience { UNTIMED, TIMED, TRY }

    final String verb;
    final String target;
    final boolean read;
    final Patience patience;
    final long timeoutMillis;

    Step(String word) {
        String[] fields = word.split(":");
        verb = fields[0];
        target = fields.length > 1 ? fields[1] : null;
        read = fields.length > 2 && fields[2].equals("read");
        patience = fields.length > 3 ? Patience.valueOf(fields[3].toUpperCase(Locale.ROOT)) : Patience.UNTIMED;
        timeoutMillis = fields.length > 4 ? Long.parseLong(fields[4]) : 0;
    }
}
