set(LLVM_TARGET_DEFINITIONS Toy.td)
tablegen(LLVM ToyGenDAGISel.inc -gen-dag-isel)
tablegen(LLVM ToyGenGlobalISel.inc -gen-global-isel)
tablegen(LLVM ToyGenCombiner.inc -gen-global-isel-combiner
              -combiners="ToyCombiner")
