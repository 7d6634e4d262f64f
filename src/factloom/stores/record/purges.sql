-- What an outside store has yet to forget. It outlives the collection, which is named as its folders are.
CREATE TABLE purges (
    store TEXT NOT NULL,
    folder_name TEXT NOT NULL,
    PRIMARY KEY (store, folder_name)
);
