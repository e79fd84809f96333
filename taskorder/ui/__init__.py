"""Streamlit building blocks for the files in pages/.

Most Streamlit elements read Markdown, and some fetch the images in it. Users' text must only go to
`st.text`, `st.dataframe`, a select box's options, `frame.problem`, or the Fill component.
"""
