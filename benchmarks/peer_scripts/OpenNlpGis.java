import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import opennlp.maxent.GIS;
import opennlp.model.*;

/** Runs 100 iterations of OpenNLP's GIS on lines of "outcome feature value feature value ...". */
public class OpenNlpGis {
    public static void main(String[] arguments) throws Exception {
        List<Event> events = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] fields = line.split(" ");
            String[] names = new String[fields.length / 2];
            float[] values = new float[names.length];
            for (int i = 0; i < names.length; i++) {
                names[i] = fields[2 * i + 1];
                values[i] = Float.parseFloat(fields[2 * i + 2]);
            }
            events.add(new Event(fields[0], names, values));
        }
        var remaining = events.iterator();
        DataIndexer indexer = new OnePassRealValueDataIndexer(new EventStream() {
            public Event next() { return remaining.next(); }
            public boolean hasNext() { return remaining.hasNext(); }
        }, 0, false);

        // Reading and indexing are not timed, nor are the compiler's and the collector's threads.
        var clock = ManagementFactory.getThreadMXBean();
        long start = clock.getCurrentThreadCpuTime();
        AbstractModel model = GIS.trainModel(100, indexer);
        double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;

        double likelihood = 0;
        for (Event event : events) {
            double[] probabilities = model.eval(event.getContext(), event.getValues());
            likelihood += Math.log(probabilities[model.getIndex(event.getOutcome())]);
        }
        System.out.println("{\"seconds\": " + seconds + ", \"log_likelihood\": " + likelihood + "}");
    }
}
