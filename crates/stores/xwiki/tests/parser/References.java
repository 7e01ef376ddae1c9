import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.xwiki.component.descriptor.DefaultComponentDescriptor;
import org.xwiki.component.embed.EmbeddableComponentManager;
import org.xwiki.component.manager.ComponentLookupException;
import org.xwiki.rendering.block.Block;
import org.xwiki.rendering.block.ImageBlock;
import org.xwiki.rendering.block.LinkBlock;
import org.xwiki.rendering.block.MacroBlock;
import org.xwiki.rendering.block.SpecialSymbolBlock;
import org.xwiki.rendering.block.VerbatimBlock;
import org.xwiki.rendering.block.WordBlock;
import org.xwiki.rendering.listener.reference.ResourceReference;
import org.xwiki.rendering.parser.ParseException;
import org.xwiki.rendering.parser.Parser;
import org.xwiki.rendering.wiki.WikiModel;

/**
 * Asks XWiki's own parser for the references in pages. Each line of input is a JSON request, and
 * each line of output its answer.
 */
public final class References {
    /** The macros in {@code wikiMacros} have wiki text for a body. */
    record Request(String syntax, String text, Set<String> wikiMacros) { }

    /** {@code type} is XWiki's name for the notation, and {@code name} lacks its prefix. */
    record Reference(String kind, String type, boolean typed, String name, String anchor) { }

    /** {@code rest} is all else that the page has, which a repair must leave as it is. */
    record Answer(List<Reference> references, StringBuilder rest) { }

    /** With one of these the parser reads references as a whole wiki does. */
    public static final class Wiki implements WikiModel {
        @Override
        public String getLinkURL(ResourceReference reference) {
            return "";
        }

        @Override
        public String getImageURL(ResourceReference reference, Map<String, String> parameters) {
            return "";
        }

        @Override
        public boolean isDocumentAvailable(ResourceReference reference) {
            return true;
        }

        @Override
        public String getDocumentViewURL(ResourceReference reference) {
            return "";
        }

        @Override
        public String getDocumentEditURL(ResourceReference reference) {
            return "";
        }
    }

    private final Parser parser;
    private final Set<String> wikiMacros;
    private final Answer answer = new Answer(new ArrayList<>(), new StringBuilder());

    private References(Parser parser, Set<String> wikiMacros) {
        this.parser = parser;
        this.wikiMacros = wikiMacros;
    }

    public static void main(String[] arguments) throws Exception {
        EmbeddableComponentManager components = new EmbeddableComponentManager();
        components.initialize(References.class.getClassLoader());
        DefaultComponentDescriptor<WikiModel> descriptor = new DefaultComponentDescriptor<>();
        descriptor.setRoleType(WikiModel.class);
        components.registerComponent(descriptor, new Wiki());
        answerAll(components);
    }

    private static void answerAll(EmbeddableComponentManager components)
            throws IOException, ComponentLookupException, ParseException {
        Gson gson = new Gson();
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Request request = gson.fromJson(line, Request.class);
            Parser parser = components.getInstance(Parser.class, request.syntax());
            References page = new References(parser, request.wikiMacros());
            page.read(request.text());
            output.println(gson.toJson(page.answer));
        }
    }

    private void read(String text) throws ParseException {
        visit(parser.parse(new StringReader(text)));
    }

    private void visit(Block block) throws ParseException {
        for (Block child : block.getChildren()) {
            visit(child);
        }
        Map<String, String> parameters = new TreeMap<>(block.getParameters());
        if (block instanceof LinkBlock link) {
            add("link", link.getReference());
            answer.rest().append(link.getReference().getParameter("queryString"));
        } else if (block instanceof ImageBlock image) {
            add("image", image.getReference());
        } else if (block instanceof MacroBlock macro) {
            visitMacro(macro, parameters);
        } else if (block instanceof WordBlock || block instanceof SpecialSymbolBlock) {
            answer.rest().append(block);
        } else if (block instanceof VerbatimBlock verbatim) {
            answer.rest().append(verbatim.getProtectedString());
        }
        answer.rest().append(block.getClass().getSimpleName()).append(parameters);
    }

    private void add(String kind, ResourceReference reference) {
        answer.references().add(new Reference(kind, reference.getType().getScheme(),
                reference.isTyped(), reference.getReference(), reference.getParameter("anchor")));
    }

    private void visitMacro(MacroBlock macro, Map<String, String> parameters) throws ParseException {
        String name = macro.getId().toLowerCase();
        if (name.equals("include") || name.equals("display")) {
            for (String key : List.of("page", "reference", "document")) {
                if (parameters.containsKey(key)) {
                    String section = parameters.remove("section");
                    answer.references().add(
                            new Reference("include", "doc", false, parameters.remove(key), section));
                    break;
                }
            }
        }
        boolean isWikiHtml = name.equals("html") && "true".equals(parameters.get("wiki"));
        if (macro.getContent() != null && (isWikiHtml || wikiMacros.contains(name))) {
            read(macro.getContent());
        } else {
            answer.rest().append(name).append(macro.getContent());
        }
    }
}
