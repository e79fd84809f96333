// Walks forms through JavaRosa. Each line of input is an XForm's path and name=answer pairs, with tabs between.
// For each, it prints what was asked, offered and refused, every node's value, and a line "done".

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.javarosa.core.model.*;
import org.javarosa.core.model.data.*;
import org.javarosa.core.model.data.helper.Selection;
import org.javarosa.core.model.instance.TreeElement;
import org.javarosa.form.api.*;
import org.javarosa.test.Scenario;
import org.javarosa.xform.util.XFormAnswerDataParser;

public class Judge {
    static final PrintStream OUT = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);

    public static void main(String[] arguments) throws IOException {
        System.setOut(System.err);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; OUT.println("done")) {
            String[] cells = line.split("\t");
            Map<String, String> answers = new HashMap<>();
            for (int at = 1; at < cells.length; at++) answers.put(cells[at].split("=", 2)[0], cells[at].split("=", 2)[1]);
            try {
                walk(Scenario.init(new File(cells[0])), answers);
            } catch (Exception error) {
                OUT.println("error\t\t" + String.valueOf(error).replaceAll("\\s+", " "));
            }
        }
    }

    static void walk(Scenario scenario, Map<String, String> answers) {
        FormEntryController controller = scenario.getFormEntryController();
        for (int event; (event = controller.stepToNextEvent()) != FormEntryController.EVENT_END_OF_FORM; ) {
            if (event != FormEntryController.EVENT_QUESTION) continue;
            FormEntryPrompt prompt = controller.getModel().getQuestionPrompt();
            String name = prompt.getIndex().getReference().getNameLast();
            OUT.println("asked\t" + name + "\t");
            Map<String, SelectChoice> offered = new HashMap<>();
            int control = prompt.getControlType();
            boolean isList = control == Constants.CONTROL_SELECT_ONE || control == Constants.CONTROL_SELECT_MULTI;
            for (SelectChoice choice : isList ? prompt.getSelectChoices() : List.<SelectChoice>of()) {
                offered.put(choice.getValue(), choice);
                OUT.println("offered\t" + name + "\t" + prompt.getSelectChoiceText(choice));
            }
            String given = answers.getOrDefault(name, "");
            IAnswerData answer = prompt.isReadOnly() ? prompt.getAnswerValue() : null;
            if (isList && !given.isEmpty()) {
                List<Selection> picks = new ArrayList<>();
                for (String value : given.split(" ")) if (offered.containsKey(value)) picks.add(offered.get(value).selection());
                if (picks.size() < given.split(" ").length) OUT.println("refused\t" + name + "\t");
                else answer = control == Constants.CONTROL_SELECT_ONE ? new SelectOneData(picks.get(0)) : new MultipleItemsData(picks);
            } else if (!given.isEmpty()) {
                answer = XFormAnswerDataParser.getAnswerData(given, prompt.getDataType());
            }
            if (controller.answerQuestion(answer, true) != FormEntryController.ANSWER_OK) {
                OUT.println("refused\t" + name + "\t");
                controller.saveAnswer(answer, true);
            }
        }
        printValues(scenario.getFormDef().getMainInstance().getRoot());
    }

    static void printValues(TreeElement node) {
        if (!node.isRelevant()) return;
        if (node.getValue() != null) OUT.println("value\t" + node.getName() + "\t" + node.getValue().uncast().getString());
        for (int at = 0; at < node.getNumChildren(); at++) printValues(node.getChildAt(at));
    }
}
