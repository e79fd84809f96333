"""The multi-label F1 experiment, after Spyromitros-Xioufis's entry to the WISE 2014 challenge.

Throughout, `features` is a sparse (records, features) matrix and `truth` holds (records, labels) booleans.

    the method       recipe, linear, views, stacking, members, sizes, decisions, arguments, classifier
    its input        dataset, features, reading, lines, arff, arff_syntax, svmlight
    the experiment   experiment, ingredients, trials, search, scoring, metrics, report, wording, tagger
"""
