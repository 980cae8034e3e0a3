package mazegrader;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/**
 * Lists what each name in some files stands for, as the compiler has resolved it.
 *
 * <p>A use is {@code [sort, file, line, user, names, targets]}, which survey.py describes.
 */
final class Survey extends TreePathScanner<Void, Void> {
    private final JavacTask task;
    private final Trees trees;
    private final Set<Object> uses = new LinkedHashSet<>();
    private final List<TypeElement> classes = new ArrayList<>(); // that the files declare
    private String file;
    private String user = ""; // the method, or else the class, that is being read

    private Survey(JavacTask task) {
        this.task = task;
        this.trees = Trees.instance(task);
    }

    static List<Object> of(JavacTask task) throws IOException {
        Iterable<? extends CompilationUnitTree> units = task.parse();
        task.analyze();
        Survey survey = new Survey(task);
        for (CompilationUnitTree unit : units) {
            new TreePathScanner<Void, Void>() {
                @Override
                public Void visitClass(ClassTree tree, Void nothing) {
                    if (survey.trees.getElement(getCurrentPath()) instanceof TypeElement type) {
                        survey.classes.add(type);
                    }
                    return super.visitClass(tree, nothing);
                }
            }.scan(unit, null);
        }
        for (CompilationUnitTree unit : units) {
            survey.file = unit.getSourceFile().getName();
            survey.scan(unit, null);
        }
        return new ArrayList<>(survey.uses);
    }

    @Override
    public Void visitImport(ImportTree tree, Void nothing) {
        add("import", tree, List.of(tree.getQualifiedIdentifier().toString()), List.of());
        return null;
    }

    @Override
    public Void visitClass(ClassTree tree, Void nothing) {
        String outer = user;
        if (element(tree) instanceof TypeElement type) {
            user = id(type);
            add("class", tree, List.of(type.getQualifiedName().toString()), calledByLibraries(type));
        }
        super.visitClass(tree, nothing);
        user = outer;
        return null;
    }

    @Override
    public Void visitMethod(MethodTree tree, Void nothing) {
        String outer = user;
        if (element(tree) instanceof ExecutableElement method) {
            user = id(method);
            add("method", tree, List.of(method.getSimpleName().toString()), List.of(outer));
        }
        super.visitMethod(tree, nothing);
        user = outer;
        return null;
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void nothing) {
        noteType(tree);
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree tree, Void nothing) {
        noteType(tree);
        return super.visitMemberSelect(tree, nothing);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void nothing) {
        ExpressionTree method = tree.getMethodSelect();
        if (method instanceof MemberSelectTree member) {
            noteCall(method, member.getExpression(), member.getIdentifier().toString());
        } else {
            noteCall(method, null, method.toString());
        }
        return super.visitMethodInvocation(tree, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree tree, Void nothing) {
        noteCall(tree, tree.getQualifierExpression(), tree.getName().toString());
        return super.visitMemberReference(tree, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void nothing) {
        noteCall(tree, null, "<init>");
        return super.visitNewClass(tree, nothing);
    }

    @Override
    public Void visitBinary(BinaryTree tree, Void nothing) {
        if (tree.getKind() == Tree.Kind.PLUS) {
            noteText(tree.getLeftOperand());
            noteText(tree.getRightOperand());
        }
        return super.visitBinary(tree, nothing);
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree tree, Void nothing) {
        noteText(tree.getExpression());
        return super.visitCompoundAssignment(tree, nothing);
    }

    private void noteType(Tree tree) {
        Element meant = element(tree);
        if (meant instanceof TypeElement type && type.asType().getKind() == TypeKind.DECLARED) {
            boolean own = classes.contains(type);
            add("type", tree, own ? List.of() : List.of(type.toString()), own ? List.of(id(type)) : List.of());
        } else if (meant != null && meant.getKind().isField() && classes.contains(meant.getEnclosingElement())) {
            add("type", tree, List.of(), List.of(id(meant.getEnclosingElement())));
        }
    }

    /** Joining an object to a string calls its toString. */
    private void noteText(ExpressionTree value) {
        TypeElement type = typeOf(value);
        if (type != null && classes.contains(type)) {
            for (ExecutableElement method : ElementFilter.methodsIn(task.getElements().getAllMembers(type))) {
                boolean own = classes.contains(method.getEnclosingElement());
                if (own && method.getSimpleName().contentEquals("toString") && method.getParameters().isEmpty()) {
                    add("call", value, List.of(), List.of(id(method)));
                }
            }
        }
    }

    private void noteCall(Tree tree, ExpressionTree receiver, String name) {
        if (!(element(tree) instanceof ExecutableElement method)) { // as in code that does not compile
            add("call", tree, List.of(receiver == null ? name : receiver + "." + name), List.of());
            return;
        }
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        TypeElement type = receiver == null || typeOf(receiver) == null ? owner : typeOf(receiver);
        Set<String> names = new LinkedHashSet<>();
        List<String> targets = new ArrayList<>();
        if (method.getKind() == ElementKind.CONSTRUCTOR) {
            names.add(owner.toString());
        } else {
            names.add((classes.contains(type) ? owner : type) + "." + name);
            for (TypeElement ancestor : lineage(type)) {
                names.add(ancestor + "." + name);
            }
            Element field = receiver == null ? null : element(receiver);
            if (field != null && field.getKind().isField()) { // as in System.out.println
                names.add(field.getEnclosingElement() + "." + field + "." + name);
            }
        }
        if (classes.contains(owner)) {
            targets.add(id(method));
        }
        boolean exact = receiver != null && receiver.toString().equals("super");
        for (TypeElement heir : exact || !classes.contains(type) ? List.<TypeElement>of() : classes) {
            for (ExecutableElement other : ElementFilter.methodsIn(heir.getEnclosedElements())) {
                if (lineage(heir).contains(type) && task.getElements().overrides(other, method, heir)) {
                    targets.add(id(other));
                }
            }
        }
        add("call", tree, names, targets);
    }

    /** Returns the methods that replace a library's, as compareTo does: they need no call of the student's. */
    private List<String> calledByLibraries(TypeElement type) {
        List<String> found = new ArrayList<>();
        for (TypeElement ancestor : lineage(type)) {
            for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
                for (ExecutableElement other : ElementFilter.methodsIn(ancestor.getEnclosedElements())) {
                    if (!classes.contains(ancestor) && task.getElements().overrides(method, other, type)) {
                        found.add(id(method));
                    }
                }
            }
        }
        return found;
    }

    private List<TypeElement> lineage(TypeElement type) {
        List<TypeElement> line = new ArrayList<>(List.of(type));
        for (int at = 0; at < line.size(); at++) {
            for (TypeMirror above : task.getTypes().directSupertypes(line.get(at).asType())) {
                if (task.getTypes().asElement(above) instanceof TypeElement next && !line.contains(next)) {
                    line.add(next);
                }
            }
        }
        return line;
    }

    private TypeElement typeOf(Tree tree) {
        TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), tree));
        boolean known = type != null && type.getKind() == TypeKind.DECLARED;
        return known ? (TypeElement) task.getTypes().asElement(type) : null;
    }

    private Element element(Tree tree) {
        TreePath here = getCurrentPath();
        return trees.getElement(here.getLeaf() == tree ? here : new TreePath(here, tree));
    }

    private String id(Element element) {
        return element instanceof TypeElement type
                ? task.getElements().getBinaryName(type).toString()
                : id(element.getEnclosingElement()) + "#" + element;
    }

    private void add(String sort, Tree tree, Collection<String> names, List<String> targets) {
        CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
        long position = tree instanceof MemberSelectTree // the line of the name, in a chain of calls
                ? trees.getSourcePositions().getEndPosition(unit, tree) - 1
                : trees.getSourcePositions().getStartPosition(unit, tree);
        int line = (int) unit.getLineMap().getLineNumber(Math.max(0, position));
        boolean written = position >= 0 || !sort.equals("type"); // not inferred, as for `var`
        if (written) {
            uses.add(List.of(sort, file, line, user, List.copyOf(names), targets));
        }
    }
}
